from functools import cache

import numpy as np
import pytest

from inarow.game.bitboards import cell_of, mirror, playable, safe_moves, winning_moves
from inarow.game.bits import pick
from inarow.game.notation import parse_position
from inarow.game.rules import CONNECT_FOUR, board_rules, line_cells
from inarow.players.classic import PerfectPlayer
from inarow.search.solver import Solver
from inarow.support.errors import InputError

RULES = CONNECT_FOUR
LINES = line_cells(RULES).tolist()


def move_scores(positions, exact=True, table_bits=16):
    return Solver(RULES, 10**9, table_bits=table_bits).move_scores(positions, exact)


def long_games(size, stones):
    """Positions from random play that avoids winning, so that most need a real search."""
    rng = np.random.default_rng(stones)
    positions = []
    while len(positions) < size:
        own, other = 0, 0
        for _ in range(stones):
            cells = safe_moves(RULES, own, other) or playable(RULES, own, other)
            cells &= ~winning_moves(RULES, own, other)
            if not cells:
                break
            own, other = other, own | pick(cells, int(rng.integers(2**63)))
        else:
            positions.append((own, other))
    return np.array(positions)


@cache
def naive_scores(own, other):
    """Full minimax, with no pruning and no notion of a threat."""
    scores = []
    for move in range(RULES.moves):
        stones = own | cell_of(RULES, playable(RULES, own, other), move)
        if stones == own:
            scores.append(None)
        elif any(stones & line == line for line in LINES):
            scores.append(22 - stones.bit_count())
        else:
            replies = [score for score in naive_scores(other, stones) if score is not None]
            scores.append(-max(replies, default=0))
    return scores


@pytest.mark.parametrize("stones", range(30, 42))
def test_late_positions_match_full_minimax(stones):
    positions = long_games(40 if stones > 31 else 10, stones)
    expected = np.array([naive_scores(*position) for position in positions.tolist()], float)
    np.testing.assert_array_equal(move_scores(positions, True, 8), expected)
    signs = np.sign(expected)
    np.testing.assert_array_equal(move_scores(positions, False, 8), signs)


def test_mirror_images_have_mirrored_scores():
    positions = long_games(40, 21)
    mirrored = np.array([[mirror(RULES, cells) for cells in position] for position in positions])
    scores = move_scores(np.vstack([positions, mirrored]))
    np.testing.assert_array_equal(scores[:40], scores[40:, ::-1])


def test_a_crowded_table_gives_the_same_answers():
    positions = long_games(40, 22)
    np.testing.assert_array_equal(move_scores(positions, table_bits=6), move_scores(positions))


def test_the_exact_player_takes_the_quickest_win():
    positions = np.tile(parse_position(RULES, "445566"), (20, 1))
    choices = PerfectPlayer(RULES).choose(positions, np.arange(20))
    assert set(choices.moves) == {2, 6}
    assert choices.scores[0, 2] == 18
    assert (choices.values == 1).all()


def test_the_inexact_player_varies_among_moves_of_equal_outcome():
    # The first player wins by either end of the row at once, and by other moves later.
    positions = np.tile(parse_position(RULES, "445566"), (60, 1))
    choices = PerfectPlayer(RULES, exact=False).choose(positions, np.arange(60))
    assert set(choices.moves) == set(np.flatnonzero(choices.scores[0] == 1)) > {2, 6}


def test_large_boards_without_gravity_are_refused():
    with pytest.raises(InputError, match="7x7k4_free is too large to solve"):
        PerfectPlayer(board_rules(rows=7, columns=7, k=4, gravity=False))
