"""The rules of n-in-a-row with gravity, on bitboards.

A position is two sets of cells: `own`, the stones of the side to move, and `other`. Playing a
cell turns `(own, other)` into `(other, own | cell)`. Each column has a spare bit on top, which
stops lines from wrapping round:

    5 12 19 26 33 40 47
    4 11 18 25 32 39 46
    3 10 17 24 31 38 45
    2  9 16 23 30 37 44
    1  8 15 22 29 36 43
    0  7 14 21 28 35 42

Search and training see a board only through these functions: sets of cells, and moves numbered
from 0 to `rules.moves`. Nothing there assumes that a move is a column.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.errors import InputError
from inarow.game.bits import Cells, index_of, scramble
from inarow.jit import inline


class Rules(NamedTuple):
    rows: int
    columns: int
    k: int  # stones in a winning line
    moves: int  # how many different moves exist
    bottom: Cells
    board: Cells

    @property
    def gravity(self) -> bool:
        return True


def gravity_rules(rows: int, columns: int, k: int) -> Rules:
    """Precondition: `(rows + 1) * columns` is at most 62, and a diagonal line fits."""
    bottom = sum(1 << column * (rows + 1) for column in range(columns))
    return Rules(rows, columns, k, columns, bottom, bottom * ((1 << rows) - 1))


CONNECT_FOUR = gravity_rules(rows=6, columns=7, k=4)
GAMES = {"connect4": CONNECT_FOUR}


def rules_of(game: str) -> Rules:
    if game.lower() not in GAMES:
        raise InputError(f"unknown game {game!r}: choose from {', '.join(GAMES)}")
    return GAMES[game.lower()]


def name_of(rules: Rules) -> str:
    return next(name for name, known in GAMES.items() if known == rules)


def winning_lines(rules: Rules) -> list[list[tuple[int, int]]]:
    """The row and column of each cell of each line."""
    lines = (
        [(row + i * up, column + i * right) for i in range(rules.k)]
        for up, right in ((1, 0), (0, 1), (1, 1), (-1, 1))
        for row in range(rules.rows)
        for column in range(rules.columns)
    )
    return [line for line in lines if 0 <= line[-1][0] < rules.rows and line[-1][1] < rules.columns]


@cache
def board_cells(rules: Rules) -> NDArray[np.int64]:
    """Every cell in reading order, the top row first."""
    rows, columns = reversed(range(rules.rows)), range(rules.columns)
    return np.array([cell_at(rules, row, column) for row in rows for column in columns])


@cache
def line_cells(rules: Rules) -> NDArray[np.int64]:
    """Each winning line as a set of cells."""
    return np.array([sum(cell_at(rules, *cell) for cell in line) for line in winning_lines(rules)])


@inline
def cell_at(rules: Rules, row: int, column: int) -> Cells:
    """Row 0 is the bottom."""
    return 1 << (column * (rules.rows + 1) + row)


@inline
def playable(rules: Rules, own: Cells, other: Cells) -> Cells:
    return ((own | other) + rules.bottom) & rules.board


@inline
def cell_of(rules: Rules, cells: Cells, move: int) -> Cells:
    """The one of the playable `cells` that `move` takes, or no cell."""
    return cells & (((1 << rules.rows) - 1) << (move * (rules.rows + 1)))


@inline
def move_of(rules: Rules, cell: Cells) -> int:
    return index_of(cell) // (rules.rows + 1)


@inline
def has_line(rules: Rules, stones: Cells) -> bool:
    return (completing_cells(rules, stones) & stones) != 0


@inline
def completing_cells(rules: Rules, stones: Cells) -> Cells:
    """The cells, taken or not, where a stone would have the rest of a line in `stones`."""
    # With constants the compiler unrolls the loops, so Connect Four gets a copy of its own.
    if rules.k == 4 and rules.rows == 6:
        return _completing(stones, 4, 6) & rules.board
    return _completing(stones, rules.k, rules.rows) & rules.board


@inline
def _completing(stones: Cells, k: int, rows: int) -> Cells:
    return (
        _completing_along(stones, k, 1)
        | _completing_along(stones, k, rows)
        | _completing_along(stones, k, rows + 1)
        | _completing_along(stones, k, rows + 2)
    )


@inline
def _completing_along(stones: Cells, k: int, step: int) -> Cells:
    cells = 0
    for gap in range(k):
        line = -1
        for behind in range(gap):
            line &= stones << (step * (behind + 1))
        for ahead in range(k - 1 - gap):
            line &= stones >> (step * (ahead + 1))
        cells |= line
    return cells


@inline
def winning_moves(rules: Rules, own: Cells, other: Cells) -> Cells:
    return playable(rules, own, other) & completing_cells(rules, own)


@inline
def safe_moves(rules: Rules, own: Cells, other: Cells) -> Cells:
    """The playable cells that leave the opponent no immediate win."""
    cells = playable(rules, own, other)
    threats = completing_cells(rules, other) & ~(own | other)
    blocks = cells & threats
    if blocks & (blocks - 1):
        return 0
    if blocks:
        cells = blocks
    return cells & ~(threats >> 1)


@inline
def mirror(rules: Rules, cells: Cells) -> Cells:
    height = rules.rows + 1
    mirrored = 0
    for column in range(rules.columns):
        mirrored = (mirrored << height) | ((cells >> (column * height)) & ((1 << height) - 1))
    return mirrored


@inline
def mirror_move(rules: Rules, move: int) -> int:
    return rules.columns - 1 - move


@inline
def position_key(rules: Rules, own: Cells, other: Cells) -> int:
    """A well-spread number that no other position has."""
    return scramble(own + (own | other) + rules.bottom)
