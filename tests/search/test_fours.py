"""Wins by continuous fours, against an exhaustive search on sets of cells."""

import numpy as np

from inarow.data.games import replay
from inarow.data.play import play_games
from inarow.game.notation import parse_position
from inarow.game.positions import to_boards
from inarow.game.rules import line_places, rules_of
from inarow.players.classic import BasicPlayer
from inarow.search.puct import SearchSettings, search
from inarow.search.tree import new_cache
from inarow.settings.schema import ExplorationSettings

RULES = rules_of("five_in_a_row")
LINES = line_places(RULES)


def gaps(board, side, size):
    """The empty cells of the lines in which that side lacks so many stones."""
    lines = LINES[(board[LINES] != -side).all(axis=1) & ((board[LINES] == 0).sum(axis=1) == size)]
    return {cell for cell in lines.ravel().tolist() if board[cell] == 0}


def wins_with(board, move, most):
    """By at most that many fours."""
    board = board.copy()
    board[move] = 1
    if gaps(board, -1, 1) or not (threats := gaps(board, 1, 1)):
        return False
    if len(threats) > 1:
        return True
    board[threats.pop()] = -1
    return most > 1 and any(wins_with(board, four, most - 1) for four in gaps(board, 1, 2))


def searched(positions, sims, fours=True):
    def no_opinion(leaves):
        return np.zeros((len(leaves), RULES.moves), np.float32), np.zeros(len(leaves), np.float32)

    settings = SearchSettings(sims, fours=fours)
    return search(RULES, settings, no_opinion, new_cache(RULES, 0), positions)


def test_each_win_is_real_and_no_win_by_one_four_is_missed():
    crowded = ExplorationSettings(opening_plies=36)
    games = play_games(RULES, BasicPlayer(RULES), None, crowded, 12, np.random.default_rng(0))
    positions = replay(RULES, games)[:, :-1][games.played()][::3]
    boards, longer = to_boards(RULES, positions).reshape(-1, RULES.cells), 0
    for board, means in zip(boards, searched(positions, 1).means, strict=True):
        if gaps(board, 1, 1) or gaps(board, -1, 1):
            continue
        if means.max() == 1:
            assert any(wins_with(board, means.argmax(), most) for most in range(1, 20))
            longer += not wins_with(board, means.argmax(), 1)
        else:
            assert not any(wins_with(board, four, 1) for four in gaps(board, 1, 2))
    assert longer > 10


def test_a_move_that_leaves_an_open_three_alone_is_proven_lost():
    position = parse_position(RULES, "g8 a1 h8 a15 i8")[None]
    found = searched(position, 100)
    assert np.flatnonzero(~found.proven[0]).tolist() == [7 * 15 + 5, 7 * 15 + 9]  # f8 and j8
    assert (~searched(position, 100, fours=False).proven).sum() > 30
