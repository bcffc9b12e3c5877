from pathlib import Path

import pytest

from inarow.settings.params import changed_by_user, load_settings, merged, read_yaml, settings_of
from inarow.settings.schema import TrainingSettings
from inarow.support.errors import InputError

BASE = """
preset: default
training: {sims: 20, learning_rate: 1e-3, games: 10_000}
methods:
  plain:
  deep: {sims: 50}
presets:
  quick: {training: {generations: 2}, methods: {deep: {sims: 5}}}
"""


def shipped(**changes):
    params = read_yaml(Path(__file__).parents[1] / "params.yaml") | changes
    return params if changes else {key: params[key] for key in params if key != "presets"}


def load(tmp_path, text):
    (tmp_path / "params.yaml").write_bytes(text.encode())
    return load_settings(tmp_path / "params.yaml")


def test_methods_inherit_from_training(tmp_path):
    plain, deep = load(tmp_path, BASE).methods.values()
    assert (plain.sims, deep.sims) == (20, 50)
    assert (deep.learning_rate, deep.games) == (0.001, 10_000)


def test_a_preset_gives_the_values_that_the_user_has_not(tmp_path):
    plain, deep = load(tmp_path, BASE.replace("default", "quick")).methods.values()
    assert (plain.generations, plain.sims, deep.generations, deep.sims) == (2, 20, 2, 50)


def test_the_shipped_file_holds_no_change_of_the_users():
    assert {key[:2] for key in changed_by_user(shipped())} == {("sweep", "space")}


@pytest.mark.parametrize(
    ("preset", "change", "generations", "seeds", "loser"),
    [
        ("smoke", {}, 3, [1], None),
        ("smoke", {"training": {"generations": 5}}, 5, [1], "smoke.training.generations"),
        ("ten_minutes", {"training": {"generations": 5}}, 5, [1], "self_play.generations"),
        ("smoke", {"methods": {"self_play": {"generations": 64}}}, 64, [1], None),
        ("champion_continued", {"seeds": [7]}, 70, [7], "champion_continued.seeds"),
    ],
)
def test_what_the_user_sets_wins_over_a_preset(preset, change, generations, seeds, loser):
    told = []
    settings = settings_of(merged(shipped(preset=preset), change), tell=told.append)
    assert (settings.methods["self_play"].generations, settings.seeds) == (generations, seeds)
    assert [loser in line for line in told] == [True] * bool(loser)


def test_only_counts_that_the_user_left_alone_are_scaled_to_the_board():
    told, change = [], {"training": {"generations": 24}, "methods": {"self_play": {"games": 5000}}}
    methods = settings_of(merged(shipped(game="15x15k7_free"), change), tell=told.append).methods
    assert [(one.generations, one.games) for one in methods.values()] == [
        (24, 934),
        (24, 934),
        (24, 5000),
    ]
    assert "methods.versus_minimax has games 934" in told[1]
    as_written = settings_of(shipped(game="15x15k7_free", scale_to_board=False))
    assert as_written.methods == settings_of(shipped()).methods


@pytest.mark.parametrize(
    ("game", "changes", "network", "layers", "batch_size"),
    [
        ("connect4", {}, None, [256, 64, 64], 2048),
        ("9x7k4", {}, None, [256, 64, 64], 1366),
        ("gomoku", {}, "windows", [64, 32], 512),
        ("gomoku", {"layers": [8], "batch_size": 999}, "windows", [8], 999),
        ("gomoku", {"network": "dense"}, "dense", [256, 64, 64], 382),
        ("gomoku", {"architecture": "mine:build"}, None, [256, 64, 64], 382),
        ("connect4", {"network": "windows"}, "windows", [64, 32], 512),
    ],
)
def test_a_board_gets_its_network_and_that_its_sizes(game, changes, network, layers, batch_size):
    method = settings_of(merged(shipped(game=game), {"training": changes})).methods["self_play"]
    assert (method.network, method.layers, method.batch_size) == (network, layers, batch_size)


@pytest.mark.parametrize(
    ("training", "method", "rate"),
    [
        ({}, {"optimizer": "adam"}, 0.003),
        ({"optimizer": "adam"}, {}, 0.003),
        ({"learning_rate": 0.02}, {"optimizer": "adam"}, 0.003),
        ({"learning_rate": 0.02}, {"optimizer": "muon"}, 0.02),
        ({"optimizer": "adam", "learning_rate": 0.001}, {}, 0.001),
        ({"optimizer": "adam", "learning_rate": 0.001}, {"optimizer": "muon"}, 0.015),
        ({}, {"optimizer": "adam", "learning_rate": 0.015}, 0.015),
    ],
)
def test_no_optimizer_inherits_the_others_rate(training, method, rate):
    params = merged(shipped(), {"training": training, "methods": {"self_play": method}})
    assert settings_of(params).methods["self_play"].learning_rate == rate


def test_methods_with_the_same_minimax_games_share_a_set():
    changes = {"a": {"depth": 2}, "b": {"seed": 0, "depth": 2}, "c": {"depth": 4}, "d": None}
    methods = {k: {"dataset": "minimax_games", "minimax_games": v} for k, v in changes.items()}
    settings = settings_of(shipped(methods=methods, preset="smoke"))
    names = [method.stored_games for method in settings.methods.values()]
    assert names == 2 * ["minimax_games@depth=2"] + 2 * ["minimax_games"]
    own = settings.minimax_games_of("a")
    assert (own.depth, own.games, own.stop_chance) == (2, 3000, 0)


def test_a_method_that_only_the_preset_has_is_refused(tmp_path):
    text = BASE.replace("methods: {deep:", "methods: {new:")
    assert list(load(tmp_path, text).methods) == ["plain", "deep"]
    with pytest.raises(InputError, match=r"add `new: {}`"):
        load(tmp_path, text.replace("default", "quick"))


def test_a_method_shows_only_the_settings_that_it_uses():
    settings = settings_of(shipped())
    imitate, versus, _ = (one.in_use(settings.minimax_games) for one in settings.methods.values())
    assert (imitate["minimax_games.stop_chance"], versus["stop_chance"]) == (0, 0.25)
    assert not {"stop_chance", "sims", "games", "opponent"} & set(imitate)
    assert not any(key.startswith("minimax_games") for key in versus)


def test_settings_made_in_python_refuse_credentials_too():
    with pytest.raises(ValueError, match="URL with credentials"):
        TrainingSettings(opponent="net:model=ftp://ada:hunter2@host/m")


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    assert load(tmp_path, "\ufeff" + BASE.replace("\n", "\r\n")) == load(tmp_path, BASE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("sims: 50", "simms: 50", "methods.deep.simms is not a setting: did you mean sims"),
        ("sims: 20", "sims: many", "training.sims is 'many'"),
        ("sims: 20", "sims: -1", "training.sims is -1"),
        ("sims: 20", "sims: true", "training.sims is True"),
        ("sims: 50", "opponent: minmax", "methods.deep.opponent: unknown player 'minmax'"),
        ("sims: 50", "dataset: minimax_games, teacher: basic", "methods.deep: a method with a"),
        ("sims: 50", "minimax_games: {depth: 2}", "methods.deep: only a method with `dataset"),
        ("sims: 50", "minimax_games: {dept: 2}", "deep.minimax_games.dept is not a setting: did"),
        ("sims: 50", "minimax_games: {depth: 0}", "deep.minimax_games.depth is 0"),
        ("preset: default", "cpu_seconds: 0.5", "cpu_seconds is 0.5"),
        ("training: {sims", "trainig: {sims", "trainig is not a setting: did you mean training"),
        ("generations: 2", "generation: 2", "presets.quick.training.generation is not a setting"),
        ("preset: default", "preset: slow", "preset is 'slow', but must be one of default, quick"),
        ("preset: default", "seeds: [1, 1]", "seeds: each seed may stand only once"),
        ("plain:", "../up:", "methods.../up"),
        ("plain:", "untrained:", "methods.untrained"),
        ("plain:", "deep:", "duplicate key"),
        ("sims: 50", "init_from: 'ftp://ada:hunter2@host/m'", "deep.init_from: this has a URL"),
        ("sims: 50", r'init_from: "ftp://ada:hunter2\x40host/m"', "URL with credentials"),
    ],
)
def test_a_wrong_param_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, BASE.replace(old, new))
