import pytest

from inarow.settings.params import load_settings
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


def load(tmp_path, text):
    (tmp_path / "params.yaml").write_bytes(text.encode())
    return load_settings(tmp_path / "params.yaml")


def test_methods_inherit_from_training(tmp_path):
    plain, deep = load(tmp_path, BASE).methods.values()
    assert (plain.sims, deep.sims) == (20, 50)
    assert (deep.learning_rate, deep.games) == (0.001, 10_000)


def test_a_preset_wins(tmp_path):
    plain, deep = load(tmp_path, BASE.replace("default", "quick")).methods.values()
    assert (plain.generations, plain.sims, deep.generations, deep.sims) == (2, 20, 2, 5)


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
        ("training: {sims", "trainig: {sims", "trainig is not a setting: did you mean training"),
        ("generations: 2", "generation: 2", "presets.quick.training.generation is not a setting"),
        ("preset: default", "preset: slow", "preset is 'slow', but must be one of default, quick"),
        ("preset: default", "seeds: [1, 1]", "seeds: each seed may stand only once"),
        ("plain:", "../up:", "methods.../up"),
        ("plain:", "untrained:", "methods.untrained"),
        ("plain:", "deep:", "duplicate key"),
        ("sims: 50", "init_from: 'ftp://ada:hunter2@host/m'", "line 6 has a URL with credentials"),
    ],
)
def test_a_wrong_param_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, BASE.replace(old, new))
