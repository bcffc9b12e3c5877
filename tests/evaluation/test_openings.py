from collections import Counter

import numpy as np
import pytest

from inarow.evaluation.arena import random_openings
from inarow.game.notation import position_after
from inarow.game.rules import CONNECT_FOUR
from inarow.support.errors import InputError

RULES = CONNECT_FOUR


def openings(size, plies, seed=0):
    return random_openings(RULES, size, plies, np.random.default_rng(seed))


def repeats(moves):
    """How often each position stands, with its mirror image. Raises if a game is over."""
    return Counter(
        min(tuple(position_after(RULES, line)) for line in (row, 6 - row)) for row in moves
    )


@pytest.mark.parametrize("plies", [4, 9, 21])
def test_openings_are_unfinished_and_distinct(plies):
    moves = openings(300, plies)
    assert moves.shape == (300, plies)
    assert len(repeats(moves)) == 300


@pytest.mark.parametrize(("plies", "positions"), [(0, 1), (1, 4), (2, 25)])
def test_short_openings_repeat_evenly(plies, positions):
    assert list(repeats(openings(100, plies)).values()) == [100 // positions] * positions


def test_the_seed_decides_the_openings():
    np.testing.assert_array_equal(openings(50, 4), openings(50, 4))
    assert (openings(50, 4) != openings(50, 4, seed=1)).any()


@pytest.mark.parametrize("plies", [-1, 22])
def test_refuses_lengths_out_of_range(plies):
    with pytest.raises(InputError, match="0 to 21 plies"):
        openings(10, plies)
