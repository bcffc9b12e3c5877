import numpy as np
import pytest

from inarow.game.notation import parse_position
from inarow.game.rules import CONNECT_FOUR
from inarow.players.base import softmax
from inarow.support.errors import InputError
from inarow.training.examples import Examples, ReplayBuffer
from inarow.training.learner import Fitter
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
    evaluate = network.copy_to_play(POSITIONS)
    for positions, moves in ((POSITIONS, MOVES), (mirrored(POSITIONS), 6 - np.array(MOVES))):
        logits, values = evaluate(positions)
        assert (softmax(logits)[range(4), moves] > 0.9).all()
        assert values == pytest.approx(VALUES, abs=0.1)


def test_a_nan_loss_fails_loudly(tiny_settings):
    with pytest.raises(InputError, match="NaN"):
        fit(tiny_settings(steps=2, layers=[8]), values=np.full(4, np.nan, np.float32))
