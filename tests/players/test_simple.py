import numpy as np
import pytest

from inarow.game.notation import parse_position
from inarow.game.rules import CONNECT_FOUR
from inarow.players.classic import BasicPlayer, FixedPlayer, RandomPlayer

RULES = CONNECT_FOUR


def moves_of(kind, moves, copies=50):
    positions = np.tile(parse_position(RULES, moves), (copies, 1))
    return kind(RULES).choose(positions, np.arange(copies)).moves


@pytest.mark.parametrize("kind", [RandomPlayer, BasicPlayer])
def test_seeds_spread_ties_evenly(kind):
    shares = np.bincount(moves_of(kind, "444444", copies=12_000)) / 12_000
    assert np.delete(shares, 3) == pytest.approx(1 / 6, abs=0.015)


@pytest.mark.parametrize(("moves", "expected"), [("", 3), ("444444", 2), ("444444333333", 4)])
def test_fixed_fills_columns_from_the_middle(moves, expected):
    assert set(moves_of(FixedPlayer, moves)) == {expected}


def test_basic_blocks_but_would_rather_win():
    assert set(moves_of(BasicPlayer, "12121")) == {0}
    assert set(moves_of(BasicPlayer, "1212721")) == {1}
