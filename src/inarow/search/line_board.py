"""The board of a search by lines. A stone changes few windows, so sums are kept as it goes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.search.windows import BLOCKED, DIRECTIONS, NO_CELL, OWN, Grid
from inarow.support.jit import inline

MOVER, WAITER, WINS = range(3)  # the columns of a board's `gains` and `totals`


class Board(NamedTuple):
    """Side 0 moves at the root."""

    empty: NDArray[np.bool_]  # (cells,)
    codes: NDArray[np.uint16]  # (sides, directions, cells); stale while a cell is taken
    gains: NDArray[np.float64]  # (codes, 3) a window's two worths, and whether it wins
    totals: NDArray[np.float64]  # (sides, 3) the gains of all empty cells


@inline
def winning_cell(grid: Grid, board: Board, side: int) -> int:
    for cell in range(len(board.empty) if board.totals[side, WINS] else 0):
        for direction in range(len(DIRECTIONS)):
            wins = board.gains[board.codes[side, direction, cell], WINS]
            if wins and is_playable(grid, board, cell):
                return cell
    return NO_CELL


@inline
def is_playable(grid: Grid, board: Board, cell: int) -> bool:
    return board.empty[cell] and (grid.below[cell] == NO_CELL or not board.empty[grid.below[cell]])


@inline
def change_cell(grid: Grid, board: Board, cell: int, mover: int, sign: int) -> None:
    """With a sign of 1 puts down a stone, and with -1 takes back the newest."""
    board.empty[cell] = sign < 0
    count_cell(board, cell, -sign)
    for direction in range(len(DIRECTIONS)):
        for place in range(len(grid.weights)):
            near = grid.around[cell, direction, place]
            if near == NO_CELL or not board.empty[near]:
                continue
            for side in range(2):
                old = board.codes[side, direction, near]
                new = np.uint16(
                    old + sign * (OWN if side == mover else BLOCKED) * grid.weights[place]
                )
                board.codes[side, direction, near] = new
                for column in range(3):
                    board.totals[side, column] += (
                        board.gains[new, column] - board.gains[old, column]
                    )


@inline
def count_cell(board: Board, cell: int, sign: int) -> None:
    for side in range(2):
        for direction in range(len(DIRECTIONS)):
            code = board.codes[side, direction, cell]
            for column in range(3):
                board.totals[side, column] += sign * board.gains[code, column]
