"""The exact solver as a player and as a teacher."""

from dataclasses import dataclass, field

import numpy as np

from inarow.errors import InputError
from inarow.game.positions import Positions, Seeds, stone_counts
from inarow.game.rules import CONNECT_FOUR, Rules
from inarow.players.base import Choices, choose_best
from inarow.search.book import BOOK_STONES, load_book
from inarow.search.solver import Table, move_scores, new_table

TABLE_BITS = 22


@dataclass(frozen=True)
class PerfectPlayer:
    """Exact scores prefer quick wins and slow losses. Otherwise scores are 1, 0 and -1."""

    rules: Rules
    exact: bool = True
    book: bool = True
    # The system provides its memory only as it is used, so a player is cheap to make.
    _table: Table = field(
        default_factory=lambda: new_table(TABLE_BITS), init=False, repr=False, compare=False
    )

    def __post_init__(self) -> None:
        if self.rules != CONNECT_FOUR:
            raise InputError("the perfect player knows only Connect Four")

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        needs_book = self.book and (stone_counts(positions) < BOOK_STONES).any()
        book = load_book() if needs_book else np.empty(0, np.int64)
        scores = move_scores(self.rules, self._table, book, positions, self.exact)
        return choose_best(scores, seeds, np.sign(np.nanmax(scores, axis=1)))
