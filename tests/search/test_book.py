import numpy as np

from inarow.game.bitboards import mirror, safe_moves, winning_moves
from inarow.game.notation import parse_position
from inarow.game.positions import ONGOING, after, draw_seeds, empty_boards, random_moves, states
from inarow.game.rules import CONNECT_FOUR
from inarow.players.classic import PerfectPlayer
from inarow.search.book import BOOK_STONES, load_book, look_up
from inarow.search.solver import Solver

RULES = CONNECT_FOUR


def openings(size, stones):
    rng = np.random.default_rng(0)
    positions = empty_boards(size, RULES)
    for _ in range(stones):
        moves = random_moves(RULES, positions, draw_seeds(rng, len(positions)), True)
        positions = after(RULES, positions, moves)
        positions = positions[states(RULES, positions) == ONGOING]
    return positions


def open_book_positions(size):
    """Those that the next two plies do not decide."""
    return [
        (own, other)
        for own, other in openings(size, BOOK_STONES).tolist()
        if safe_moves(RULES, own, other) and not winning_moves(RULES, own, other)
    ]


def test_the_book_agrees_with_search():
    solver = Solver(RULES, 10**9, book=False)
    outcomes = set()
    for own, other in open_book_positions(60):
        score = solver.scores(np.array([[own, other]]))[0]
        assert look_up(load_book(), own, other) == (True, score)
        outcomes.add(np.sign(score))
    assert outcomes == {-1, 0, 1}


def test_the_book_has_every_open_position_and_its_mirror_image():
    for own, other in open_book_positions(2000):
        found, score = look_up(load_book(), own, other)
        assert found
        assert look_up(load_book(), mirror(RULES, own), mirror(RULES, other)) == (True, score)


def test_a_position_with_an_immediate_win_is_not_found():
    found, _ = look_up(load_book(), *parse_position(RULES, "112233776677"))
    assert not found


def test_the_empty_board_is_won_only_in_the_middle():
    choices = PerfectPlayer(RULES).choose(empty_boards(1, RULES), np.zeros(1, np.int64))
    assert choices.scores.tolist() == [[-2, -1, 0, 1, 0, -1, -2]]
    assert (choices.moves[0], choices.values[0]) == (3, 1)


def test_the_player_scores_alike_with_and_without_the_book():
    positions, seeds = openings(2, BOOK_STONES - 1), np.arange(2)
    with_book, without = (
        PerfectPlayer(RULES, book=book).choose(positions, seeds).scores for book in (True, False)
    )
    np.testing.assert_array_equal(with_book, without)
