import shutil
import subprocess
import sys

import numpy as np
import pytest

from inarow.game.rules import CONNECT_FOUR
from inarow.network.model import BATCH, CARD, GRAPH, WEIGHTS, Model, find_model
from inarow.support.errors import InputError

RULES = CONNECT_FOUR


@pytest.fixture
def folder(trained_model, tmp_path):
    return shutil.copytree(trained_model, tmp_path / "model")


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize(
    ("name", "alter", "message"),
    [
        (GRAPH, flip_a_bit, f"{GRAPH} is truncated or altered"),
        (GRAPH, lambda content: content[:100], f"{GRAPH} is truncated or altered"),
        (CARD, lambda content: content[:100], f"{CARD} is damaged"),
        (CARD, lambda content: content.replace(b'"format": 1', b'"format": 9'), "later inarow"),
        (CARD, lambda content: content.replace(b"connect4", b"gomoku"), "plays gomoku"),
    ],
)
def test_an_altered_file_is_named(name, alter, message, folder):
    (folder / name).write_bytes(alter((folder / name).read_bytes()))
    with pytest.raises(InputError, match=message):
        Model(folder, RULES)


@pytest.mark.parametrize("name", [CARD, GRAPH])
def test_a_missing_file_is_named(name, folder):
    (folder / name).unlink()
    with pytest.raises(InputError, match=name):
        Model(folder, RULES)


def test_playing_needs_neither_tensorflow_nor_the_weights(folder):
    (folder / WEIGHTS).unlink()
    script = """
import sys, numpy
from inarow.game.rules import CONNECT_FOUR
from inarow.players.factory import make_player
player = make_player(CONNECT_FOUR, "net:model=.,sims=0")
player.choose(numpy.zeros((1, 2), "int64"), numpy.zeros(1, "int64"))
assert not {"tensorflow", "keras"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=folder, check=True)


def test_a_large_batch_keeps_its_order(trained_model, random_positions):
    model, positions = Model(trained_model, RULES), random_positions(2 * BATCH + 1)
    rows = [0, BATCH - 1, BATCH, 2 * BATCH]
    for whole, part in zip(model.evaluate(positions), model.evaluate(positions[rows]), strict=True):
        assert len(whole) == len(positions)
        np.testing.assert_allclose(whole[rows], part, atol=1e-5)


def test_the_champion_is_the_nearest_projects(tmp_path, monkeypatch):
    inner = tmp_path / "inner"
    for path in (tmp_path / "champion/connect4", inner / "champion/connect4", inner / "docs"):
        path.mkdir(parents=True)
    monkeypatch.chdir(inner / "docs")
    assert find_model(RULES, "champion") == inner / "champion/connect4"
