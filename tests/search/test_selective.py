"""The selective search and its continuous fours, against an exhaustive search on sets of cells."""

import numpy as np

from inarow.data.games import replay
from inarow.data.play import play_games
from inarow.game.notation import parse_position
from inarow.game.positions import to_boards
from inarow.game.rules import line_places, rules_of
from inarow.players.classic import BasicPlayer
from inarow.search.cache import new_cache
from inarow.search.constant_rules import ConstantRules
from inarow.search.puct import SearchSettings, run_round, search
from inarow.search.tree import SELECTED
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


def searched(positions, sims, logits=0, **settings):
    """By a network that says the same of every position."""

    def network(leaves):
        answer = np.zeros((len(leaves), RULES.moves), np.float32)
        return answer + np.float32(logits), answer[:, 0].copy()

    def rounds(_, *rest):  # as the window network compiles it
        return run_round(ConstantRules(RULES), *rest)

    settings = SearchSettings(sims, selective=True, **settings)
    return search(RULES, settings, network, new_cache(RULES, 0), positions, rounds)


def crowded_positions():
    crowded = ExplorationSettings(opening_plies=36)
    games = play_games(RULES, BasicPlayer(RULES), None, crowded, 12, np.random.default_rng(0))
    positions = replay(RULES, games)[:, :-1][games.played()][::3]
    return positions, to_boards(RULES, positions).reshape(-1, RULES.cells)


def test_each_win_is_real_and_no_win_by_one_four_is_missed():
    (positions, boards), longer = crowded_positions(), 0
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


def test_a_near_move_is_ruled_out_only_if_it_allows_two_fours_at_once():
    (positions, boards), ruled_out = crowded_positions(), 0
    found = searched(positions, 1)
    for board, proven, means in zip(boards, found.proven, found.means, strict=True):
        if gaps(board, 1, 1) or gaps(board, -1, 1) or means.max() == 1:
            continue
        for move in gaps(board, 1, 2) | gaps(board, -1, 2):
            if proven[move]:
                then = -board
                then[move], ruled_out = -1, ruled_out + 1
                assert any(wins_with(then, four, 1) for four in gaps(then, 1, 2))
    assert ruled_out > 10


def test_the_best_liked_moves_get_the_edges_and_the_others_stay_open():
    logits = np.random.default_rng(0).uniform(0, 5, RULES.moves)
    found = searched(parse_position(RULES, "h8 d4 m12")[None], 200, logits)
    has_edge, is_open = found.priors[0] > 0, ~found.proven[0]
    assert SELECTED / 2 < has_edge.sum() <= SELECTED and is_open.sum() > 60
    assert logits[has_edge].min() > logits[is_open & ~has_edge].max()


def test_a_defence_that_the_network_dislikes_is_found_once_all_else_is_lost():
    # The first player threatens k8, which makes a four and an open three.
    position = parse_position(RULES, "h8 g8 i8 a1 j8 a15 k9 o1 k10")[None]
    logits = np.zeros((15, 15))
    logits[-2:, :3] = 20  # the corner of a1
    found = searched(position, 400, logits.ravel())
    assert 7 * 15 + 10 in np.flatnonzero(~found.proven[0])
    assert found.visits[0][~found.proven[0]].sum() > 200 and not found.priors[0, -14]  # b1


def test_a_search_stops_early_only_when_its_move_is_clear():
    positions = np.array([parse_position(RULES, m) for m in ("h8 g8 i8 a1 j8 a15 k8", "h8")])
    forced, open_choice = searched(positions, 300, stops_early=True).visits.sum(axis=1)
    assert forced < 20 and open_choice > 250
