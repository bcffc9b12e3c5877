"""The exact solver as a player and as a teacher."""

from dataclasses import dataclass

import numpy as np

from inarow.game.positions import Floats, Positions, Seeds, stone_counts
from inarow.game.rules import CONNECT_FOUR, Rules, name_of
from inarow.players.base import Choices, choose_best
from inarow.search.book import BOOK_STONES, NO_BOOK, load_book
from inarow.search.small_solver import small_move_scores
from inarow.search.solver import CACHED_TABLE_BITS, has_solver, move_scores, new_table
from inarow.support.errors import InputError

# Only an opening without the book needs a search that is long enough to repay a large table.
OPENING_TABLE_BITS = 22


@dataclass(frozen=True)
class PerfectPlayer:
    """Exact scores prefer quick wins and slow losses. Otherwise scores are 1, 0 and -1."""

    rules: Rules
    exact: bool = True
    book: bool = True

    def __post_init__(self) -> None:
        if not has_solver(self.rules):
            raise InputError(f"{name_of(self.rules)} is too large to solve, so it has no `perfect`")

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        scores = self.scores(positions)
        return choose_best(scores, seeds, np.sign(np.nanmax(scores, axis=1)))

    def scores(self, positions: Positions) -> Floats:
        if self.rules != CONNECT_FOUR:
            return small_move_scores(self.rules, positions, self.exact)
        has_opening = (stone_counts(positions) < BOOK_STONES).any()
        book = load_book() if has_opening and self.book else NO_BOOK
        # A table for each call, since cores that share a small one fight over its cache lines.
        table = new_table(
            OPENING_TABLE_BITS if has_opening and not self.book else CACHED_TABLE_BITS
        )
        return move_scores(self.rules, table, book, positions, self.exact)
