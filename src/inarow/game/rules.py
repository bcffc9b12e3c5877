"""Which boards there are, their names, and tables of their cells and lines for kernels."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import extending, types
from numpy.typing import NDArray

from inarow.game.bits import CellSets, stored
from inarow.support.errors import InputError

SIDES = range(3, 20)  # how many rows or columns a board may have
SHORTEST_LINE = 3


class Rules(NamedTuple):
    """A board with gravity, where a move is a column."""

    rows: int
    columns: int
    k: int  # stones in a winning line
    moves: int  # how many different moves exist
    # Two sets of cells: each an integer, or a tuple of words if the board needs several.
    bottom: Any
    board: Any

    gravity = True  # type: ignore[misc]

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def words(self) -> int:
        return np.size(self.board)


class FreeRules(Rules):
    """A board with free placement, where move m is cell m in reading order."""

    gravity = False


@extending.overload_attribute(types.BaseNamedTuple, "gravity")
def _gravity(rules):  # type: ignore[no-untyped-def]
    """In a kernel it is a constant, so neither kind of board pays for the other."""
    gravity = rules.instance_class.gravity
    return lambda rules: gravity


@cache
def board_rules(rows: int, columns: int, k: int, gravity: bool = True) -> Rules:
    if rows not in SIDES or columns not in SIDES:
        raise InputError(
            f"a board has {SIDES[0]} to {SIDES[-1]} columns and rows, not {columns} and {rows}"
        )
    if not SHORTEST_LINE <= k <= max(rows, columns):
        raise InputError(
            f"k must be from {SHORTEST_LINE} to {max(rows, columns)} on that board, not {k}"
        )
    # There must be room for all cells, for a shift by the longest line, and for a sign.
    words = (max((rows + 1) * columns, (rows + 2) * (k - 1)) + 1) // 64 + 1
    bottom = sum(1 << column * (rows + 1) for column in range(columns))
    sets = stored([bottom, bottom * ((1 << rows) - 1)], words).view(np.int64).reshape(2, -1)
    fields = (tuple(cells) if words > 1 else cells[0] for cells in sets.tolist())
    if gravity:
        return Rules(rows, columns, k, columns, *fields)
    return FreeRules(rows, columns, k, rows * columns, *fields)


CONNECT_FOUR = board_rules(rows=6, columns=7, k=4)
GAMES = {
    "connect4": CONNECT_FOUR,
    "tictactoe": board_rules(rows=3, columns=3, k=3, gravity=False),
    "five_in_a_row": board_rules(rows=15, columns=15, k=5, gravity=False),
}
# Spellings are compared in small letters, without spaces, hyphens and underscores.
_SPELLINGS = {
    "7x6k4": ("connect4", "connectfour", "fourinarow", "4inarow"),
    "3x3k3free": ("tictactoe", "noughtsandcrosses"),
    "15x15k5free": ("fiveinarow", "5inarow", "gomoku"),
}
_SIZE = re.compile(r"(?:connect4)?(\d{1,4})x(\d{1,4})(?:k(\d{1,4})(free)?)?")


def rules_of(game: str) -> Rules:
    plain = re.sub(r"[\s_-]", "", game.lower())
    plain = next((size for size, names in _SPELLINGS.items() if plain in names), plain)
    if not (size := _SIZE.fullmatch(plain)):
        raise InputError(
            f"unknown game {game!r}: choose from {', '.join(GAMES)}, or give columns, rows and k, "
            "as in 9x7k4, or 9x9k5_free for no gravity"
        )
    columns, rows, k, free = size.groups()
    return board_rules(int(rows), int(columns), int(k or CONNECT_FOUR.k), not free)


def name_of(rules: Rules) -> str:
    """The one name under which a board's models and games are kept."""
    size = f"{rules.columns}x{rules.rows}k{rules.k}{'' if rules.gravity else '_free'}"
    return next((name for name, known in GAMES.items() if known == rules), size)


def winning_lines(rules: Rules) -> list[list[tuple[int, int]]]:
    """The row and column of each cell of each line. Row 0 is the bottom."""
    lines = (
        [(row + i * up, column + i * right) for i in range(rules.k)]
        for up, right in ((1, 0), (0, 1), (1, 1), (-1, 1))
        for row in range(rules.rows)
        for column in range(rules.columns)
    )
    return [line for line in lines if 0 <= line[-1][0] < rules.rows and line[-1][1] < rules.columns]


GRADES = 4


def cell_sets(rules: Rules, sets: Iterable[Iterable[tuple[int, int]]]) -> CellSets:
    """From each set's rows and columns. Row 0 is the bottom."""
    numbers = (sum(1 << _bit(rules, *cell) for cell in cells) for cells in sets)
    return stored(numbers, rules.words)


def reading_order(rules: Rules) -> list[tuple[int, int]]:
    """Every cell's row and column, the top row first."""
    return [(row, column) for row in reversed(range(rules.rows)) for column in range(rules.columns)]


@cache
def board_cells(rules: Rules) -> CellSets:
    """Every cell in reading order."""
    return cell_sets(rules, ([cell] for cell in reading_order(rules)))


@cache
def move_cells(rules: Rules) -> CellSets:
    """The cells that each move can take."""
    columns = ([(row, column) for row in range(rules.rows)] for column in range(rules.columns))
    return cell_sets(rules, columns) if rules.gravity else board_cells(rules)


@cache
def line_cells(rules: Rules) -> CellSets:
    """Each winning line as a set of cells."""
    return cell_sets(rules, winning_lines(rules))


@cache
def line_places(rules: Rules) -> NDArray[np.int64]:
    """Shape (lines, k): the place in reading order of each cell along each line."""
    rows, columns = np.array(winning_lines(rules)).transpose(2, 0, 1)
    return np.ascontiguousarray((rules.rows - 1 - rows) * rules.columns + columns)


@cache
def graded_cells(rules: Rules) -> CellSets:
    """All cells in a few sets, first those that most lines cross. Searches try them first."""
    crossings = np.bincount(line_places(rules).ravel(), minlength=rules.cells)
    grades = GRADES - 1 - GRADES * crossings // (crossings.max() + 1)
    cells = np.array(reading_order(rules))
    return cell_sets(rules, (cells[grades == grade].tolist() for grade in range(GRADES)))


def _bit(rules: Rules, row: int, column: int) -> int:
    return column * (rules.rows + 1) + row
