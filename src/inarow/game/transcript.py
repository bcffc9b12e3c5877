"""One game as people watch it: its moves, its stones and how it ended.

Sides are 0 for the first player and 1 for the second. Cells are numbered in reading order.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inarow.game.notation import format_moves, position_after
from inarow.game.positions import (
    LOST,
    ONGOING,
    Positions,
    after,
    empty_boards,
    legal_moves,
    states,
    to_boards,
)
from inarow.game.rules import Rules, line_places

SIDES = ("Red", "Yellow")
EMPTY = -1


@dataclass(frozen=True)
class Transcript:
    rules: Rules
    moves: tuple[int, ...]
    positions: Positions  # before each move, and then the present one

    @property
    def position(self) -> Positions:
        """The present one, as a batch of one."""
        return self.positions[-1:]

    @property
    def turn(self) -> int:
        return len(self.moves) % 2

    @property
    def is_over(self) -> bool:
        return states(self.rules, self.position)[0] != ONGOING

    @property
    def winner(self) -> int | None:
        return 1 - self.turn if states(self.rules, self.position)[0] == LOST else None

    def legal(self) -> list[int]:
        moves = np.flatnonzero(legal_moves(self.rules, self.position)[0])
        return [] if self.is_over else moves.tolist()

    def play(self, move: int) -> "Transcript":
        if move not in self.legal():
            position_after(self.rules, [*self.moves, move])  # raises, and says why
        position = after(self.rules, self.position, np.array([move]))
        positions = np.concatenate([self.positions, position])
        return Transcript(self.rules, (*self.moves, move), positions)

    def owners(self) -> list[int]:
        """The side that holds each cell, or `EMPTY`."""
        board = self._boards(self.position)[0]
        return np.where(board == 0, EMPTY, np.where(board > 0, self.turn, 1 - self.turn)).tolist()

    def played_cells(self) -> list[int]:
        """Where each move so far put its stone."""
        return self._new_cells(self.positions[:-1], self.positions[1:])

    def landing_cells(self) -> dict[int, int]:
        """Where each legal move would put its stone."""
        moves = self.legal()
        before = np.repeat(self.position, len(moves), axis=0)
        cells = self._new_cells(before, after(self.rules, before, np.array(moves, np.int64)))
        return dict(zip(moves, cells, strict=True))

    def winning_cells(self) -> list[int]:
        """The cells of every finished line."""
        if (winner := self.winner) is None:
            return []
        lines = line_places(self.rules)
        is_finished = (np.array(self.owners())[lines] == winner).all(axis=1)
        return np.unique(lines[is_finished]).tolist()

    def _boards(self, positions: Positions) -> NDArray[np.float32]:
        return to_boards(self.rules, positions).reshape(-1, self.rules.cells)

    def _new_cells(self, earlier: Positions, later: Positions) -> list[int]:
        return ((self._boards(later) != 0) & (self._boards(earlier) == 0)).argmax(axis=1).tolist()


def transcript_of(rules: Rules, moves: Iterable[int] = ()) -> Transcript:
    """Unlike a position to analyse, this may be a finished game."""
    transcript = Transcript(rules, (), empty_boards(1, rules))
    for move in moves:
        transcript = transcript.play(move)
    return transcript


def move_name(rules: Rules, move: int) -> str:
    return format_moves(rules, [move])
