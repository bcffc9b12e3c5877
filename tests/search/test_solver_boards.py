"""The solver on other boards than Connect Four's."""

import random
from functools import cache

import numpy as np
import pytest

from inarow.game.notation import position_after
from inarow.game.positions import empty_boards
from inarow.game.rules import rules_of, winning_lines
from inarow.players.factory import make_player
from inarow.search.solver import Solver, solves_games
from inarow.support.errors import InputError


class Oracle:
    """Plain negamax on columns of marks, which shares nothing with bitboards."""

    def __init__(self, rules):
        self.rules, self.scores = rules, cache(self._scores)
        self.lines = {}
        for line in winning_lines(rules):
            for cell in line:
                self.lines.setdefault(cell, []).append([one for one in line if one != cell])

    def wins(self, columns, move, mark):
        return any(
            all(columns[column][row : row + 1] == mark for row, column in line)
            for line in self.lines.get((len(columns[move]), move), [])
        )

    def open(self, columns):
        return [move for move, column in enumerate(columns) if len(column) < self.rules.rows]

    def _scores(self, columns):
        stones, scores = sum(map(len, columns)), [np.nan] * len(columns)
        mark = "xo"[stones % 2]
        for move in self.open(columns):
            if self.wins(columns, move, mark):
                scores[move] = (self.rules.cells + 1 - stones) // 2
            else:
                replies = self.scores(dropped(columns, move, mark))
                scores[move] = -max((s for s in replies if s == s), default=0)
        return scores

    def late_game(self, empty, rng):
        """Random moves that make no line, and if they can, leave none to be made."""
        while True:
            columns, moves = ("",) * self.rules.columns, []
            while len(moves) < self.rules.cells - empty:
                mark, next_mark = ("xo", "ox")[len(moves) % 2]
                quiet = [m for m in self.open(columns) if not self.wins(columns, m, mark)]
                if not quiet:
                    break
                blocks = [m for m in quiet if self.wins(columns, m, next_mark)]
                moves.append(rng.choice(blocks or quiet))
                columns = dropped(columns, moves[-1], mark)
            else:
                return moves, columns


def dropped(columns, move, mark):
    return (*columns[:move], columns[move] + mark, *columns[move + 1 :])


def check_late_positions(game, size, constant):
    rules, rng = rules_of(game), random.Random(0)
    oracle, solver = Oracle(rules), Solver(rules, 10**6, table_bits=4)
    if not constant:
        solver.compiled = rules  # so that boards of one width share a compilation
    games = [oracle.late_game(1 + number % 8, rng) for number in range(size)]
    positions = np.array([position_after(rules, moves) for moves, _ in games])
    expected = np.array([oracle.scores(columns) for _, columns in games])
    np.testing.assert_array_equal(solver.move_scores(positions, True), expected)
    np.testing.assert_array_equal(solver.move_scores(positions, False), np.sign(expected))
    np.testing.assert_array_equal(solver.scores(positions), np.nanmax(expected, axis=1))


@pytest.mark.parametrize("game", ["5x5k4", "4x4k3", "6x5k4", "5x7k4", "9x5k4", "8x6k5", "13x3k4"])
def test_late_positions_match_negamax(game):
    check_late_positions(game, 30, constant=False)


def test_late_positions_match_negamax_on_two_words():
    check_late_positions("9x7k4", 30, constant=True)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["9x5k4", "10x6k4", "7x8k4", "11x10k6", "12x10k5", "19x3k4"])
def test_late_positions_match_negamax_on_large_boards(game):
    check_late_positions(game, 100, constant=True)


@pytest.mark.parametrize(
    ("game", "outcome"), [("4x4", 0), ("5x4", 0), ("5x5", 0), ("6x4", -1), ("6x5", 0), ("7x4", 0)]
)
def test_empty_boards_have_the_outcomes_that_john_tromp_found(game, outcome):
    rules = rules_of(game)
    solver = Solver(rules, 10**8)
    solver.compiled = rules
    assert solver.scores(empty_boards(1, rules), exact=False) == [outcome]


def test_perfect_refuses_a_position_past_its_effort_and_solves_it_with_more():
    rules = rules_of("5x4k4")
    position, seeds = empty_boards(1, rules), np.zeros(1, np.int64)
    with pytest.raises(InputError, match=r"0 stones on 5x4k4 .* 50 nodes.*perfect:nodes=500"):
        make_player(rules, "perfect:nodes=50").choose(position, seeds)
    assert make_player(rules, "perfect:nodes=10_000_000_000").choose(position, seeds).values == [0]


def test_a_position_that_is_given_up_spoils_no_other():
    rules = rules_of("5x4k4")
    moves, columns = Oracle(rules).late_game(5, random.Random(0))
    positions = np.array([position_after(rules, []), position_after(rules, moves)])
    scores = Solver(rules, 100).move_scores(positions, True)
    np.testing.assert_array_equal(scores, [[np.nan] * 5, Oracle(rules).scores(columns)])


def test_whole_games_are_solved_on_connect_four_and_small_boards():
    games = ["connect4", "6x5k4", "4x4k4_free", "6x5k5", "9x7k4", "5x4k4_free"]
    assert [solves_games(rules_of(game)) for game in games] == [True] * 3 + [False] * 3
