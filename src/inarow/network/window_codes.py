"""What the window network sees: for each empty cell near a stone, a code for each direction.

A window is the k - 1 cells on either hand of the cell. Each half is cut off where no line through
the cell is left for either side, and a window shares its code with its mirror image. That leaves
1,653 codes for five in a row. With gravity, rows, columns and diagonals each have their own.
"""

from functools import cache
from itertools import product, takewhile
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from inarow.game.bitboards import NEAR
from inarow.game.bits import Cells, index_of, low_word, lowest
from inarow.game.positions import Floats, Positions, stones_of
from inarow.game.rules import SIDES, Rules
from inarow.search.windows import DIRECTIONS
from inarow.support.jit import inline, kernel

EMPTY, OWN, OTHER, EDGE = range(4)
LINES = 2 * SIDES[-1]  # room for those of one direction
NO_MOVE = -1  # of a cell that gravity leaves out of reach
CellList = NDArray[np.int32]  # a row for each cell: its move, its place and its four codes
MOVE, ROW, COLUMN, CODES, FIELDS = 0, 1, 2, 3, 7


class Coding(NamedTuple):
    """A row of cells is a number in base 4."""

    ahead: NDArray[np.uint8]  # (4 ** (k - 1),) a half's number, with its nearest cell lowest
    behind: NDArray[np.uint8]  # the same, with its nearest cell highest
    codes: NDArray[np.uint16]  # (directions, halves, halves)
    blank: NDArray[np.int64]  # (directions * LINES,) each line of an empty board, with its edges


def _cut(half: tuple[int, ...]) -> tuple[int, ...]:
    length = max(len(list(takewhile({EMPTY, side}.__contains__, half))) for side in (OWN, OTHER))
    return half[:length] + (EDGE,) * (len(half) - length)


@cache
def _halves(k: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The distinct halves, nearest cell first, and which of them each row of cells is."""
    cut = [_cut(half) for half in product(range(4), repeat=k - 1)]
    return np.unique(cut, axis=0, return_inverse=True)


def _kinds(rules: Rules) -> NDArray[np.int64]:
    """Of the directions."""
    return np.array([0, 1, 2, 2]) * rules.gravity


@cache
def coding_of(rules: Rules) -> Coding:
    halves, behind = _halves(rules.k)
    ahead = behind.reshape((4,) * (rules.k - 1)).T.ravel()
    one, other = np.triu_indices(len(halves))
    pairs = np.empty((len(halves), len(halves)), np.int64)
    pairs[one, other] = pairs[other, one] = np.arange(len(one))
    codes = pairs + len(one) * _kinds(rules)[:, None, None]
    blank = np.full(len(DIRECTIONS) * LINES, -1)
    for row, column in product(range(rules.rows), range(rules.columns)):
        for line, place in lines_through.py_func(row, column):  # type: ignore[attr-defined]
            blank[line] &= ~(EDGE << 2 * (place + rules.k - 1))
    return Coding(ahead.astype(np.uint8), behind.astype(np.uint8), codes.astype(np.uint16), blank)


@cache
def code_features(rules: Rules) -> Floats:
    """A row for each code: its halves, each side's open lines by their stones, and its kind."""
    (halves, _), k = _halves(rules.k), rules.k
    one, other = np.triu_indices(len(halves))
    spans = sliding_window_view(np.hstack([halves[one, ::-1], halves[other]]), k - 1, axis=1)
    features = [np.eye(len(halves))[one] + np.eye(len(halves))[other]]
    for side in (OWN, OTHER):
        is_open = np.isin(spans, (EMPTY, side)).all(axis=2, keepdims=True)
        lines = (is_open & ((spans == side).sum(axis=2, keepdims=True) == np.arange(k))).sum(axis=1)
        features += [lines >= least for least in (1, 2, 3)]
    kinds = np.eye(_kinds(rules).max() + 1)
    blocks = [[*features, np.tile(kind, (len(one), 1))] for kind in kinds]
    return np.block(blocks).astype(np.float32)


@kernel
def cell_list(rules: Rules, coding: Coding, positions: Positions) -> tuple[CellList, NDArray]:
    """The cells of all positions, and where those of each start, and last where they end."""
    cells = np.empty((len(positions) * rules.rows * rules.columns, FIELDS), np.int32)
    lines, starts = np.empty_like(coding.blank), np.zeros(len(positions) + 1, np.int32)
    for i in range(len(positions)):
        own, other = stones_of(positions, i)
        starts[i + 1] = starts[i] + list_cells(rules, coding, own, other, lines, cells[starts[i] :])
    return cells[: starts[-1]], starts


@inline
def list_cells(
    rules: Rules, coding: Coding, own: Cells, other: Cells, lines: NDArray, cells: CellList
) -> int:
    """Fills in the cells that count, and returns how many they are.

    They are the empty ones near a stone, and with gravity the playable ones. On an empty board
    without gravity they are all. `lines` is room to work in.
    """
    height, whole, reach = rules.rows + 1, (1 << rules.rows) - 1, 2 * (rules.k - 1)
    for line in range(len(lines)):
        lines[line] = coding.blank[line]
    near, stones = own | other, own | other
    for column in range(rules.columns):
        rest = low_word(stones >> column * height) & whole
        ours = low_word(own >> column * height)
        while rest:
            state = OWN if ours & lowest(rest) else OTHER
            for line, place in lines_through(index_of(lowest(rest)), column):
                lines[line] |= state << 2 * place + reach
            rest &= rest - 1
    for _ in range(NEAR):
        near = (near | near << 1 | near >> 1) & rules.board
        near |= near << height | near >> height
    if rules.gravity:
        near |= rules.bottom
    elif not stones:
        near = ~near

    size, half = 0, (1 << reach) - 1
    for column in range(rules.columns):
        rest = low_word((near & ~stones) >> column * height) & whole
        move = column
        while rest:
            row = index_of(lowest(rest))
            if not rules.gravity:
                move = (rules.rows - 1 - row) * rules.columns + column
            cells[size, MOVE], move = move, NO_MOVE
            cells[size, ROW], cells[size, COLUMN] = row, column
            through = lines_through(row, column)
            for direction in range(len(through)):
                window = lines[through[direction][0]] >> 2 * through[direction][1]
                behind = coding.behind[np.uint64(window & half)]
                ahead = coding.ahead[np.uint64(window >> reach + 2 & half)]
                cells[size, CODES + direction] = coding.codes[direction, behind, ahead]
            size += 1
            rest &= rest - 1
    return size


@inline
def lines_through(row: int, column: int) -> tuple[tuple[int, int], ...]:
    """For each direction, the cell's line and its place on that. Row 0 is the bottom."""
    return (
        (row, column),
        (LINES + column, row),
        (2 * LINES + row + column, column),
        (3 * LINES + LINES // 2 + row - column, column),
    )
