"""Games in memory: a table with a row per game and a column per ply."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.positions import Positions, after, empty_boards
from inarow.game.rules import Rules
from inarow.tables import take_rows

UNFINISHED = 2  # a result, beside 1 (the first player won), 0 and -1
POLICY_SCALE = 255
VALUE_SCALE = 100


class Kind(IntEnum):
    """How a move came about. Only the player's own turns have a policy and a value."""

    OPENING = 0  # random
    BEST = 1  # the player's choice
    EXPLORED = 2  # the player's turn, but another move than its choice
    OPPONENT = 3


class Games(NamedTuple):
    """Entries past a game's length are zero."""

    lengths: NDArray[np.int16]  # (games,)
    results: NDArray[np.int8]  # (games,)
    moves: NDArray[np.int16]  # (games, cells)
    kinds: NDArray[np.int8]  # (games, cells)
    values: NDArray[np.int8]  # (games, cells) for the mover, times VALUE_SCALE
    policies: NDArray[np.uint8]  # (games, cells, moves) times POLICY_SCALE

    @property
    def size(self) -> int:
        return len(self.lengths)

    def played(self) -> NDArray[np.bool_]:
        """Which entries hold a move, with shape (games, cells)."""
        return np.arange(self.moves.shape[1]) < self.lengths[:, None]

    def after_the_opening(self) -> NDArray[np.bool_]:
        return self.played() & (self.kinds != Kind.OPENING)

    def own_turns(self) -> NDArray[np.bool_]:
        return (self.kinds == Kind.BEST) | (self.kinds == Kind.EXPLORED)

    def take(self, rows: slice | NDArray) -> "Games":
        return take_rows(self, rows)


def blank_games(rules: Rules, size: int) -> Games:
    shape = (size, rules.cells)
    return Games(
        np.zeros(size, np.int16),
        np.full(size, UNFINISHED, np.int8),
        np.zeros(shape, np.int16),
        np.zeros(shape, np.int8),
        np.zeros(shape, np.int8),
        np.zeros((*shape, rules.moves), np.uint8),
    )


def replay(rules: Rules, games: Games) -> Positions:
    """The position before each move and after the last, with shape (games, cells + 1, 2)."""
    current = empty_boards(games.size, rules)
    positions = np.zeros((games.size, rules.cells + 1, 2), current.dtype)
    for ply in range(games.lengths.max(initial=0)):
        current = after(rules, current, games.moves[:, ply].astype(np.int64))
        positions[:, ply + 1] = current
    return positions
