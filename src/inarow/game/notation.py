"""Positions as people write them: the columns played so far, counted from 1, such as `4453`."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from inarow.errors import InputError
from inarow.game.positions import DRAWN, LOST, Positions
from inarow.game.rules import Rules, cell_of, has_line, playable
from inarow.jit import kernel

_SEPARATORS = re.compile(r"[\s,;]")
_FULL_COLUMN = 3


def format_moves(moves: Iterable[int]) -> str:
    return "".join(str(move + 1) for move in moves)


def parse_moves(rules: Rules, text: str) -> list[int]:
    """Moves counted from 0. Spaces, commas and semicolons may stand between them."""
    symbols = _SEPARATORS.sub("", text)
    columns = format_moves(range(rules.moves))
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
