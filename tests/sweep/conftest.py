import pytest

from inarow.settings.project import Settings


@pytest.fixture
def settings_with(tiny_recipe):
    """Makes settings with a tiny method of each kind, and the given `sweep` section."""
    methods = {
        "self_play": tiny_recipe(),
        "versus": tiny_recipe(opponent="minimax:depth=2"),
        "imitate": tiny_recipe(dataset="minimax_games"),
    }
    return lambda **sweep: Settings(
        methods=methods, minimax_games={"games": 3000}, exam={"positions": 10}, sweep=sweep
    )
