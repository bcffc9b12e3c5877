"""Files in each stored format, which every later version must open. Never make them again."""

import shutil
from pathlib import Path

import pytest

from inarow.data.dataset import read_dataset
from inarow.game.positions import empty_boards
from inarow.game.rules import CONNECT_FOUR
from inarow.network.model import Model
from inarow.sweep.ledger import Ledger

HERE = Path(__file__).parent


def test_games_in_format_1():
    (games,) = read_dataset(CONNECT_FOUR, HERE / "games")
    assert (games.size, games.lengths.sum()) == (400, 8952)
    assert games.moves[0, :6].tolist() == [1, 1, 2, 3, 2, 3]


def test_a_model_in_format_1_plays_and_trains_on(train, tiny_recipe, tmp_path):
    model = Model(HERE / "model", CONNECT_FOUR)
    logits, values = model.evaluate(empty_boards(1, CONNECT_FOUR))
    assert [logits[0, 0], values[0]] == pytest.approx([-0.10768, 0.00347], abs=1e-4)
    recipe = tiny_recipe(init_from=str(HERE / "model"), generations=1, games=100, steps=1)
    start = Model(train(tmp_path, recipe).run.checkpoint(0), CONNECT_FOUR)
    assert start.evaluate(empty_boards(1, CONNECT_FOUR))[0] == pytest.approx(logits, abs=1e-4)


def test_a_sweep_in_format_1(tmp_path):
    shutil.copy(HERE / "sweeps.db", tmp_path)
    ledger = Ledger(tmp_path, None, "connect4-self_play-009b009e0e4f", {})
    assert [trial.value for trial in ledger.complete()] == pytest.approx([8 / 60, 10 / 60])
