"""What a line scorer sees of a cell: in each of four directions, the k - 1 cells on either hand.

Such a window is seen by one side, for which the edge blocks a line just as the other's stones do.
Its code is its cells read as a number in base 3. There are few codes, so any scorer is a table.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from inarow.game.positions import Floats, Positions, to_boards
from inarow.game.rules import Rules
from inarow.support.errors import InputError
from inarow.support.jit import kernel

EMPTY, OWN, BLOCKED = 0, 1, 2
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))
NO_CELL = -1
MOST_K = 6  # whose codes still fit 16 bits


class Grid(NamedTuple):
    """Cells are numbered in reading order."""

    around: NDArray[np.int64]  # (cells, directions, 2k - 2) each window's cells, or NO_CELL
    weights: NDArray[np.int64]  # (2k - 2,) what a cell counts in the code of each one around it
    blank: NDArray[np.uint16]  # (directions, cells) the codes on an empty board
    below: NDArray[np.int64]  # (cells,) the cell that must be taken first, or NO_CELL


class View(NamedTuple):
    """Side 0 is the mover."""

    codes: NDArray[np.uint16]  # (n, sides, directions, cells)
    empty: NDArray[np.bool_]  # (n, cells)
    playable: NDArray[np.bool_]  # (n, cells)


def check_windows(rules: Rules) -> None:
    if rules.k > MOST_K:
        raise InputError(f"line scorers play boards with k up to {MOST_K}, not {rules.k}")


@cache
def all_windows(k: int) -> NDArray[np.int64]:
    """Shape (codes, 2k - 2). The cell itself lies between the two halves."""
    return np.arange(3 ** (2 * k - 2))[:, None] // 3 ** np.arange(2 * k - 2) % 3


@cache
def open_spans(k: int) -> NDArray[np.int64]:
    """Shape (codes, k): a move's stones in each winning line through it, or 0 if blocked."""
    spans = sliding_window_view(all_windows(k), k - 1, axis=1)
    return np.where((spans == BLOCKED).any(axis=2), 0, 1 + (spans == OWN).sum(axis=2))


@cache
def winning_windows(k: int) -> NDArray[np.bool_]:
    return (open_spans(k) == k).any(axis=1)


@cache
def grid_of(rules: Rules) -> Grid:
    check_windows(rules)
    cells = np.arange(rules.cells)
    steps = np.delete(np.arange(1 - rules.k, rules.k), rules.k - 1)
    down, right = np.transpose(DIRECTIONS)[:, :, None] * steps
    rows, columns = np.divmod(cells[:, None, None], rules.columns)
    rows, columns = rows + down, columns + right
    inside = (rows >= 0) & (rows < rules.rows) & (columns >= 0) & (columns < rules.columns)
    powers, below = 3 ** np.arange(len(steps)), cells + rules.columns
    return Grid(
        np.where(inside, rows * rules.columns + columns, NO_CELL),
        powers[::-1].copy(),
        np.ascontiguousarray((BLOCKED * ~inside @ powers).T, np.uint16),
        np.where(rules.gravity & (below < rules.cells), below, NO_CELL),
    )


def view_of(rules: Rules, positions: Positions) -> View:
    grid, boards = grid_of(rules), to_boards(rules, positions).reshape(-1, rules.cells)
    codes = np.tile(grid.blank, (len(boards), 2, 1, 1))
    _add_stones(grid, boards, codes)
    empty = boards == 0
    return View(codes, empty, empty & ((grid.below == NO_CELL) | ~empty[:, grid.below]))


def by_move(rules: Rules, view: View, by_cell: NDArray) -> Floats:
    """From shape (n, cells) to (n, moves), with NaN for illegal moves."""
    scores = np.where(view.playable, by_cell, np.nan).astype(np.float32)
    return np.fmax.reduce(scores.reshape(-1, rules.cells // rules.moves, rules.moves), axis=1)


@kernel
def _add_stones(grid: Grid, boards: Floats, codes: NDArray[np.uint16]) -> None:
    for i in range(len(boards)):
        for cell in range(boards.shape[1]):
            if boards[i, cell] == 0:
                continue
            side = 0 if boards[i, cell] > 0 else 1
            for direction in range(len(DIRECTIONS)):
                for place in range(len(grid.weights)):
                    near = grid.around[cell, direction, place]
                    if near != NO_CELL:
                        codes[i, side, direction, near] += OWN * grid.weights[place]
                        codes[i, 1 - side, direction, near] += BLOCKED * grid.weights[place]
