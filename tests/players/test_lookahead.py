import numpy as np
import pytest

from inarow.game.notation import parse_position
from inarow.game.positions import LOST, ONGOING, after, legal_moves, states, to_boards
from inarow.game.rules import CONNECT_FOUR
from inarow.players import lookahead
from inarow.players.factory import make_player
from inarow.study.noisy import ErraticPlayer, PlayoutPlayer
from inarow.support.errors import InputError

RULES = CONNECT_FOUR
WEIGHTS = np.random.default_rng(0).normal(0, 0.2, (6, 7))


def evaluate(positions):
    return None, np.tanh((to_boards(RULES, positions) * WEIGHTS).sum(axis=(1, 2)))


def plain_minimax(position, depth, ply=1):
    values = np.full(7, np.nan)
    for move in np.flatnonzero(legal_moves(RULES, position)[0]):
        child = after(RULES, position, np.array([move]))
        (state,) = states(RULES, child)
        if state != ONGOING:
            values[move] = 2 - ply / 100 if state == LOST else 0
        elif ply == depth:
            values[move] = -evaluate(child)[1][0]
        else:
            values[move] = -np.nanmax(plain_minimax(child, depth, ply + 1))
    return values


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_lookahead_is_minimax(depth, random_positions, monkeypatch):
    monkeypatch.setattr(lookahead, "MOST_AT_ONCE", 100)
    positions = random_positions(20)
    expected = np.array([plain_minimax(position[None], depth) for position in positions])
    found = lookahead.move_values(RULES, evaluate, positions, depth)
    assert found == pytest.approx(expected, abs=1e-5, nan_ok=True)


def test_too_deep_a_lookahead_is_refused():
    with pytest.raises(InputError, match="at most 8"):
        make_player(RULES, "lookahead:depth=9")


def test_an_erratic_player_makes_its_share_of_random_moves():
    empty = np.array([parse_position(RULES, "")] * 7000)
    player = ErraticPlayer(RULES, make_player(RULES, "fixed"), 0.5)
    shares = np.bincount(player.choose(empty, np.arange(7000)).moves) / 7000
    assert shares == pytest.approx(0.5 / 7 + 0.5 * np.eye(7)[3], abs=0.015)


def test_playouts_value_a_position_by_how_it_ends():
    positions = np.array([parse_position(RULES, moves) for moves in ("121212", "33445", "")])
    sure = PlayoutPlayer(RULES, make_player(RULES, "basic"), 5, 0.0)
    assert sure.choose(positions[:2], np.arange(2)).values.tolist() == [1, -1]
    # Between random players the first wins 55.6% of games and loses 44.2%.
    at_random = PlayoutPlayer(RULES, make_player(RULES, "fixed"), 10, 1.0)
    values = at_random.choose(positions[[2] * 1000], np.arange(1000)).values
    assert values.mean() == pytest.approx(0.114, abs=0.03)
