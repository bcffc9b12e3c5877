"""Positions as people write them: the columns played so far, counted from 1, such as `4453`."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from inarow.errors import InputError
from inarow.game.positions import DRAWN, LOST, Positions
from inarow.game.rules import Rules, board_cells, cell_of, has_line, playable
from inarow.jit import kernel

_SEPARATORS = re.compile(r"[\s,;]")
_FULL_COLUMN = 3


def format_moves(rules: Rules, moves: Iterable[int]) -> str:
    return "".join(str(move + 1) for move in moves)


def parse_moves(rules: Rules, text: str) -> list[int]:
    """Moves counted from 0. Spaces, commas and semicolons may stand between them."""
    symbols = _SEPARATORS.sub("", text)
    columns = format_moves(rules, range(rules.moves))
    for number, symbol in enumerate(symbols, 1):
        if symbol not in columns:
            hint = "columns count from 1" if symbol == "0" else f"columns are 1 to {rules.moves}"
            raise InputError(f"move {number} is {symbol!r}, but {hint}")
    return [columns.index(symbol) for symbol in symbols]


def parse_position(rules: Rules, text: str) -> Positions:
    """The position after the moves, with shape (2,). The game must still be going on."""
    return position_after(rules, parse_moves(rules, text))


def position_after(rules: Rules, moves: Sequence[int]) -> Positions:
    own, other, played, problem = _replay(rules, np.array(moves, np.int64))
    if problem == _FULL_COLUMN:
        raise InputError(f"move {played + 1} goes into column {moves[played] + 1}, which is full")
    if problem:
        ending = "won the game" if problem == LOST else "filled the board"
        sequel = "no move can follow" if played < len(moves) else "there is nothing left to play"
        raise InputError(f"move {played} {ending}, so {sequel}")
    return np.array([own, other], np.int64)


def position_of_board(rules: Rules, board: Any) -> Positions:
    """From Kaggle's layout: all cells, top row first, as 0 (empty), 1 (first player) or 2."""
    size = rules.rows * rules.columns
    if not isinstance(board, list) or len(board) != size or any(c not in (0, 1, 2) for c in board):
        raise InputError(f"a board must list {size} cells, each 0, 1 or 2")
    stones = [0, 0, 0]
    for mark, cell in zip(board, board_cells(rules).tolist(), strict=True):
        stones[int(mark)] |= cell
    _, first, second = stones
    lead = first.bit_count() - second.bit_count()
    if lead not in (0, 1):
        raise InputError("impossible board: player 1 must have as many stones as 2, or one more")
    if ((first | second) + rules.bottom) & (first | second):
        raise InputError("impossible board: a stone floats (the top row must come first)")
    if has_line(rules, first) or has_line(rules, second) or not playable(rules, first, second):
        raise InputError("the game on this board is over")
    return np.array([second, first] if lead else [first, second], np.int64)


@kernel
def _replay(rules: Rules, moves: np.ndarray) -> tuple[int, int, int, int]:
    own, other = 0, 0
    for played in range(len(moves)):
        cell = cell_of(rules, playable(rules, own, other), moves[played])
        if not cell:
            return own, other, played, _FULL_COLUMN
        own, other = other, own | cell
        if has_line(rules, other):
            return own, other, played + 1, LOST
        if not playable(rules, own, other):
            return own, other, played + 1, DRAWN
    return own, other, len(moves), 0
