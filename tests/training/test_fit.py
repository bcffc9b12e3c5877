import os
import subprocess
import sys

import numpy as np
import pytest

from inarow.game.notation import parse_position
from inarow.game.rules import CONNECT_FOUR
from inarow.players.base import softmax
from inarow.support.errors import InputError
from inarow.training import fitter
from inarow.training.examples import Examples, ReplayBuffer
from inarow.training.fitter import Fitter
from inarow.training.networks import make_network

RULES = CONNECT_FOUR
# Each side to move, leaning each way.
POSITIONS = np.array([parse_position(RULES, moves) for moves in ("12", "122", "75", "755")])
MOVES = [0, 5, 2, 6]
VALUES = np.array([0.6, 0.6, -0.4, -0.4], np.float32)


def fit(settings, values=VALUES):
    network, replay = make_network(RULES, settings, seed=0), ReplayBuffer(RULES, 4, 1.0)
    replay.add(Examples(POSITIONS, 255 * np.eye(7, dtype=np.uint8)[MOVES], values))
    Fitter(RULES, network, settings).fit(replay, np.random.default_rng(0), 1, 1)
    return network


def test_the_network_plays_what_it_was_taught_and_its_mirror_image(tiny_settings, mirrored):
    network = fit(tiny_settings(generations=1, steps=200, batch_size=32))
    evaluate = network.copy_to_play()
    for positions, moves in ((POSITIONS, MOVES), (mirrored(POSITIONS), 6 - np.array(MOVES))):
        logits, values = evaluate(positions)
        assert (softmax(logits)[range(4), moves] > 0.9).all()
        assert values == pytest.approx(VALUES, abs=0.1)


def test_a_nan_loss_fails_loudly(tiny_settings):
    with pytest.raises(InputError, match="NaN"):
        fit(tiny_settings(steps=2, layers=[8]), values=np.full(4, np.nan, np.float32))


def test_a_batch_in_slices_teaches_what_the_whole_batch_does(tiny_settings, monkeypatch):
    settings = tiny_settings(steps=3, batch_size=515, optimizer="adam", schedule="constant")
    sliced = fit(settings).copy_to_play()(POSITIONS)
    monkeypatch.setattr(fitter, "MOST_SLICES", 1)
    for ours, whole in zip(sliced, fit(settings).copy_to_play()(POSITIONS), strict=True):
        np.testing.assert_allclose(ours, whole, rtol=0.03, atol=0.03)
        assert np.abs(whole).max() > 0.2


@pytest.mark.parametrize("optimizer", ["muon", "adam"])
def test_either_optimizer_follows_the_schedule(optimizer, tiny_settings):
    def first_step(schedule):
        settings = tiny_settings(steps=1, optimizer=optimizer, schedule=schedule)
        before = make_network(RULES, settings, seed=0).model.get_weights()[0]
        return np.abs(fit(settings).model.get_weights()[0] - before).sum()

    assert first_step("constant") / first_step("decay") == pytest.approx(30, rel=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["connect4", "five_in_a_row"])
def test_the_weights_of_full_batches_depend_on_neither_the_process_nor_its_workers(game):
    script = f"import inarow; print(inarow.train({game!r}, generations=3, games=100, steps=20)"
    command = [sys.executable, "-c", f"{script}.model.card.files)"]
    hashes = {
        subprocess.check_output(command, env=os.environ | {"INAROW_WORKERS": workers})
        for workers in ("1", "5")
    }
    assert len(hashes) == 1
