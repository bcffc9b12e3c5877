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
