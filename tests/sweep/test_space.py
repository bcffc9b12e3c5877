import optuna
import pytest

from inarow.support.errors import InputError
from inarow.sweep.space import Space

SPACE = {
    "learning_rate": {"low": 0.001, "high": 0.1, "log": True},
    "hindsight": {"low": 0, "high": 1},
    "layers": [[8], [16, 16]],
    "sims": {"low": 4, "high": 9},
    "opponent": ["basic", "minimax:depth=3"],
    "minimax_games.depth": [2, 3],
}
COMMON = {"learning_rate", "hindsight", "layers"}


@pytest.mark.parametrize(
    ("method", "own"),
    [
        ("self_play", {"sims"}),
        ("versus", {"sims", "opponent"}),
        ("imitate", {"minimax_games.depth"}),
    ],
)
def test_each_method_searches_the_settings_that_it_uses(settings_with, method, own):
    space = Space(settings_with(space=SPACE), method)
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    trials = [study.ask() for _ in range(20)]
    for trial in trials:
        space.suggest(trial)
    points = [space.changes(trial.params) for trial in trials]
    for changes in points:
        assert set(changes) == COMMON | own
        assert space.current.changed(changes).values().items() >= changes.items()
    assert {tuple(changes["layers"]) for changes in points} == {(8,), (16, 16)}
    assert any(0 < changes["hindsight"] < 1 for changes in points)


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ({"lerning_rate": [0.1]}, "did you mean learning_rate"),
        ({"generations": [1, 2]}, "follows from the CPU time"),
        ({"sims": {"low": -1, "high": 8}}, "'sims': -1.*greater than or equal to 0"),
        ({"sims": {"low": 2.5, "high": 8}}, "sims takes whole numbers"),
        ({"layers": {"low": 2, "high": 8}}, "layers takes a list of choices"),
        ({"minimax_games.depth": [2]}, "no setting that self_play uses"),
    ],
)
def test_a_wrong_space_is_named_before_any_trial(settings_with, space, message):
    with pytest.raises(InputError, match=message):
        Space(settings_with(space=space), "self_play")


def test_a_stored_dataset_grows_with_the_generations(settings_with):
    setup = Space(settings_with(space=SPACE), "imitate").current
    assert setup.lasting(12) == {"generations": 12, "minimax_games.games": 6000}
    assert setup.scaled(0.1).minimax_games.games == 300
