"""An exact solver for every board with gravity, and for small ones without.

Scores follow Pascal Pons: 0 is a draw, a win is 1 more than half the cells left empty, rounded
down, and a loss is the negative. Effort is counted in nodes, which are the same on every machine.
"""

import numpy as np

from inarow.game.bitboards import cell_of, has_line, playable, safe_moves, winning_moves
from inarow.game.bits import Cells, count
from inarow.game.positions import Floats, Positions, stone_counts, stones_of
from inarow.game.rules import CONNECT_FOUR, Rules
from inarow.search.book import BOOK_STONES, NO_BOOK, Book, load_book, win_score
from inarow.search.bounds import Table, new_table
from inarow.search.constant_rules import ConstantRules
from inarow.search.proof import prove
from inarow.support.jit import inline, kernel

SMALL_CELLS, SMALL_FREE_CELLS = 25, 16  # such a board does not repay a compilation of its own
QUICK_NODES = 100_000
USUAL_NODES = 200_000_000  # on a board of one word, where they take under a minute
# A table that fits the processor's own cache is faster, unless the search is long.
CACHED_TABLE_BITS, LARGE_TABLE_BITS = 17, 22
SHORT_SEARCH_CELLS, SHORT_SEARCH_NODES = 30, 1_000_000


def solves_positions(rules: Rules) -> bool:
    """Whether there is a solver, though early positions may be out of its reach."""
    return rules.gravity or rules.cells <= SMALL_FREE_CELLS


def solves_games(rules: Rules) -> bool:
    """Whether every position is solved in a moment, so that whole games can be played perfectly."""
    # Measured: past 25 cells, more columns or longer lines make openings too slow.
    most_cells = 30 if rules.columns <= 7 and rules.k <= 4 else SMALL_CELLS
    return rules == CONNECT_FOUR or (solves_positions(rules) and rules.cells <= most_cells)


def quick_stones(rules: Rules) -> int:
    """From this many stones on, most positions of random play take under `QUICK_NODES`.

    Measured: longer lines are rarer, so fewer searches end early.
    """
    empty = min(30 if rules.k <= 4 else 22, rules.cells // 2)
    return 0 if solves_games(rules) else rules.cells - empty


def usual_nodes(rules: Rules) -> int:
    """The effort after which a position is given up. A node of a wide board takes longer."""
    if rules == CONNECT_FOUR:
        return 500 * USUAL_NODES  # enough for the empty board without the book
    return USUAL_NODES // max(1, rules.words**2 // 2)


class Solver:
    """For one thread. It gives up a position after `nodes`, and keeps its table between calls."""

    def __init__(self, rules: Rules, nodes: int, book: bool = True, table_bits: int = 0) -> None:
        self.rules, self.nodes, self.has_book = rules, nodes, book and rules == CONNECT_FOUR
        self.compiled = rules if rules.cells <= SMALL_CELLS else ConstantRules(rules)
        self.table_bits = table_bits
        self.tables: dict[int, Table] = {}

    def scores(self, positions: Positions, exact: bool = True) -> Floats:
        """Each position's score, or just its sign. NaN if it was given up."""
        return self._run(positions, exact, 1, False)[:, 0]

    def move_scores(self, positions: Positions, exact: bool, or_none: bool = False) -> Floats:
        """Shape (n, moves), with NaN for an illegal move and for all of a position given up.

        `or_none` gives up all later positions along with one.
        """
        return self._run(positions, exact, self.rules.moves, or_none)

    def _run(self, positions: Positions, exact: bool, width: int, or_none: bool) -> Floats:
        fewest = stone_counts(positions).min(initial=self.rules.cells)
        book = load_book() if self.has_book and fewest < BOOK_STONES else NO_BOOK
        is_long = self.rules.cells - fewest > SHORT_SEARCH_CELLS and not self.has_book
        is_long &= self.nodes > SHORT_SEARCH_NODES
        bits = self.table_bits or (LARGE_TABLE_BITS if is_long else CACHED_TABLE_BITS)
        if bits not in self.tables:
            self.tables[bits] = new_table(self.rules, bits)
        scores = np.full((len(positions), width), np.nan, np.float32)
        table = self.tables[bits]
        _score_each(self.compiled, table, book, positions, exact, self.nodes, or_none, scores)
        return scores


def quick_solver(rules: Rules) -> Solver:
    """For many positions, of which the hard ones of a large board may be left out."""
    return Solver(rules, usual_nodes(rules) if solves_games(rules) else QUICK_NODES)


@kernel
def _score_each(
    rules: Rules,
    table: Table,
    book: Book,
    positions: Positions,
    exact: bool,
    most_nodes: int,
    or_none: bool,
    scores: Floats,
) -> None:
    """Scores each move, or the position itself if `scores` has a single column."""
    width = scores.shape[1]
    for i in range(len(positions)):
        own, other = stones_of(positions, i)
        nodes = most_nodes
        if width == 1:
            scores[i, 0], nodes = _solve(rules, table, book, own, other, exact, nodes)
        for move in range(width if width > 1 else 0):
            cell = cell_of(rules, playable(rules, own, other), move)
            if cell and has_line(rules, own | cell):
                scores[i, move] = win_score(rules, count(own | other) + 1) if exact else 1
            elif cell:
                score, nodes = _solve(rules, table, book, other, own | cell, exact, nodes)
                scores[i, move] = -score
        if nodes < 0:
            for move in range(width):
                scores[i, move] = np.nan
            if or_none:
                return


@inline
def _solve(
    rules: Rules, table: Table, book: Book, own: Cells, other: Cells, exact: bool, nodes: int
) -> tuple[int, int]:
    """The score or its sign, and the nodes left, as in `prove`. Precondition: nobody has a line."""
    stones = count(own | other)
    low, high = -win_score(rules, stones + 2), win_score(rules, stones + 1)
    if winning_moves(rules, own, other):
        low = high
    elif not safe_moves(rules, own, other):
        high = low
    while nodes >= 0 and low < high and (exact or (low < 1 and high > -1)):
        target = _next_target(low, high) if exact else min(high, 1)
        bound, nodes = prove(rules, table, book, own, other, target, nodes)
        if bound >= target:
            low = bound
        else:
            high = bound
    return low if exact else 1 if low > 0 else -1 if high < 0 else 0, nodes


@inline
def _next_target(low: int, high: int) -> int:
    """Far targets come first: they limit the depth, so a quick win is found without a long one."""
    middle = (low + high + 1) >> 1
    return max(middle, (high + 1) >> 1) if middle > 0 else min(middle, (low >> 1) + 1)
