"""Tables of a board's cells and lines, for kernels to look things up in."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from inarow.game.bits import CellSets
from inarow.game.rules import Rules, winning_lines
from inarow.game.wide import stored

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
