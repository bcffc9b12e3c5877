import difflib
from pathlib import Path

import pytest

from inarow.settings.params import load_settings
from inarow.sweep.apply import apply_changes

PARAMS = (Path(__file__).parents[2] / "params.yaml").read_text()
CHANGES = {"learning_rate": 0.0042, "layers": [64, 32], "minimax_games.depth": 5}


def comments(text):
    return [line.partition("#")[2] for line in text.splitlines() if "#" in line]


@pytest.mark.parametrize("preset", ["default", "smoke"])
@pytest.mark.parametrize("start, end", [("", "\n"), ("\ufeff", "\r\n")])
def test_one_method_changes_and_the_comments_stay(preset, start, end, tmp_path):
    file, text = tmp_path / "params.yaml", PARAMS.replace("preset: default", f"preset: {preset}")
    file.write_text(start + text, newline=end)
    before = load_settings(file)
    apply_changes(file, "imitate_minimax", CHANGES)
    after = load_settings(file)
    settings = after.methods["imitate_minimax"]
    assert (settings.learning_rate, settings.layers, after.minimax_games.depth) == (
        0.0042,
        [64, 32],
        5,
    )
    assert after.methods["self_play"] == before.methods["self_play"]
    assert comments(file.read_text()) == comments(text)
    difference = difflib.ndiff(text.splitlines(), file.read_text().splitlines())
    assert sum(line.startswith("-") for line in difference) <= 1


@pytest.mark.parametrize(
    ("methods", "method"),
    [
        ("{a: &same {sims: 8}, b: *same}", "a"),
        ("{a: &same {sims: 8}, b: *same}", "b"),
        ("{a: &base {sims: 8}, b: {<<: *base, steps: 9}}", "a"),
        ("{a: &base {sims: 8}, b: {<<: *base, steps: 9}}", "b"),
        ("{a: {learning_rate: &rate 0.01}, b: {learning_rate: *rate}}", "a"),
        ("{a: {layers: &size [8]}, b: {layers: *size}}", "a"),
    ],
)
def test_no_other_method_changes_through_an_anchor(methods, method, tmp_path):
    file, (other,) = tmp_path / "params.yaml", {"a", "b"} - {method}
    file.write_text(f"methods: {methods}\n")
    before = load_settings(file).methods
    changes = {"learning_rate": 0.0042, "layers": [64, 32], "sims": 4}
    apply_changes(file, method, changes)
    after = load_settings(file).methods
    assert (after[method], after[other]) == (
        before[method].model_copy(update=changes),
        before[other],
    )


def test_a_linked_file_stays_a_link(tmp_path):
    shared, link = tmp_path / "shared.yaml", tmp_path / "params.yaml"
    shared.write_text(PARAMS)
    shared.chmod(0o640)
    link.symlink_to(shared)
    apply_changes(link, "self_play", {"sims": 4})
    assert link.is_symlink()
    assert (load_settings(shared).methods["self_play"].sims, shared.stat().st_mode & 0o777) == (
        4,
        0o640,
    )


def test_a_change_goes_beside_the_users_own_value_that_would_beat_the_preset(tmp_path):
    file = tmp_path / "params.yaml"
    file.write_text(
        PARAMS.replace("preset: default", "preset: smoke").replace("sims: 32", "sims: 9")
    )
    apply_changes(file, "self_play", {"sims": 4})
    assert [method.sims for method in load_settings(file).methods.values()] == [9, 9, 4]


def test_no_other_method_gets_other_minimax_games(tmp_path):
    file = tmp_path / "params.yaml"
    file.write_text("methods: {a: {dataset: minimax_games}, b: {dataset: minimax_games}}\n")
    for method, depth, depths in (("a", 5, [5, 4]), ("a", 4, [4, 4]), ("b", 2, [4, 2])):
        apply_changes(file, method, {"minimax_games.depth": depth})
        assert [load_settings(file).minimax_games_of(name).depth for name in "ab"] == depths
