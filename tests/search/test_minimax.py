from functools import cache

import numpy as np
import pytest

from inarow.game.notation import format_moves, parse_position
from inarow.game.positions import to_boards
from inarow.game.rules import CONNECT_FOUR, rules_of
from inarow.players.classic import MinimaxPlayer, PerfectPlayer
from inarow.search.minimax import SHORTLIST, UNSEEN, WIN, move_scores

RULES = CONNECT_FOUR
# The reference works on 42 numbers in reading order: 1 for the mover, -1 for the opponent.
WINDOWS = [
    tuple(7 * (row + i * down) + column + i * right for i in range(4))
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
    for row in range(6 - 3 * down)
    for column in range(7)
    if 0 <= column + 3 * right < 7
]
POINTS = (0, 0, 10, 100, 1000)


@cache
def window_points(window):
    ours, theirs = window.count(1), window.count(-1)
    return 0 if ours and theirs else POINTS[ours] - POINTS[theirs]


def naive_score(board, column, depth, ply=1):
    """The mover's score for a move, by a search with no pruning."""
    cell = max(cell for cell in range(column, 42, 7) if not board[cell])
    board = [*board[:cell], 1, *board[cell + 1 :]]
    points = [window_points((board[a], board[b], board[c], board[d])) for a, b, c, d in WINDOWS]
    if POINTS[4] in points:
        return WIN - ply
    if all(board):
        return 0
    if ply == depth:
        return sum(points)
    board = [-stone for stone in board]
    return -max(naive_score(board, reply, depth, ply + 1) for reply in range(7) if not board[reply])


def scores_of(positions, depth):
    return move_scores(RULES, positions, depth)


@pytest.mark.parametrize(("depth", "size"), [(1, 200), (2, 100), (3, 40), (4, 16)])
def test_scores_agree_with_a_naive_search(depth, size, random_positions):
    positions = np.concatenate(
        [random_positions(size, range(30), seed=depth), random_positions(60, range(32, 42))]
    )
    expected = [
        [np.nan if board[column] else naive_score(board, column, depth) for column in range(7)]
        for board in to_boards(RULES, positions).astype(int).reshape(-1, 42).tolist()
    ]
    np.testing.assert_array_equal(scores_of(positions, depth), expected)


@pytest.mark.parametrize("depth", [1, 3, 6])
def test_takes_the_win_in_one_when_every_move_wins(depth):
    positions = np.tile(parse_position(RULES, "334455"), (30, 1))
    choices = MinimaxPlayer(RULES, depth).choose(positions, np.arange(30))
    assert set(choices.moves) == {1, 5}
    assert (choices.scores[:, [1, 5]] == WIN - 1).all()
    assert depth < 3 or (choices.scores[:, 3] == WIN - 3).all()


def test_a_search_to_the_end_wins_as_fast_and_loses_as_slowly_as_the_solver(random_positions):
    positions = random_positions(200, [30])
    scores = scores_of(positions, 12)
    stones_at_the_end = 30 + WIN - np.abs(scores)
    as_the_solver_scores = np.sign(scores) * (22 - np.ceil(stones_at_the_end / 2))
    expected = PerfectPlayer(RULES).choose(positions, np.arange(200)).scores
    np.testing.assert_array_equal(as_the_solver_scores, expected)


def test_a_win_on_the_last_cell_is_a_win(drawn_game, game_won_on_the_last_cell):
    games = drawn_game, game_won_on_the_last_cell
    for left, expected in ((1, [0, WIN - 1]), (2, [0, 2 - WIN])):
        positions = np.array([parse_position(RULES, game[:-left]) for game in games])
        played = [int(game[-left]) - 1 for game in games]
        assert scores_of(positions, 4)[[0, 1], played].tolist() == expected


@pytest.mark.parametrize("depth", [4, 5])
def test_on_a_large_board_it_stops_an_open_three_and_follows_few_moves(depth):
    rules = rules_of("five_in_a_row")
    position = parse_position(rules, "h8 h9 i8 c3 j8")[None]
    choices = MinimaxPlayer(rules, depth).choose(position, np.arange(1))
    assert format_moves(rules, choices.moves) in ("g8", "k8")
    assert (choices.scores > UNSEEN).sum() == SHORTLIST
