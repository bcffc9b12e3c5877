import pytest

from inarow.settings.schema import Settings


@pytest.fixture
def settings_with(tiny_settings):
    """Makes settings with a tiny method of each kind, and the given `sweep` section."""
    methods = {
        "self_play": tiny_settings(),
        "versus": tiny_settings(opponent="minimax:depth=2"),
        "imitate": tiny_settings(dataset="minimax_games"),
    }
    return lambda **sweep: Settings(
        methods=methods, minimax_games={"games": 3000}, exam={"positions": 10}, sweep=sweep
    )
