"""Positions as people write them: the moves so far.

With gravity a move is a column, counted from 1: `4453`, or `4 12 5` if there are more than nine.
Without, it is a cell, as a column's letter and a row counted from the bottom: `h8 i9`.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from string import ascii_lowercase
from typing import Any

import numpy as np

from inarow.game.bitboards import cell_of, has_line, no_cells, playable
from inarow.game.positions import DRAWN, LOST, ONGOING, Positions, empty_boards, states
from inarow.game.rules import Rules, cell_sets, reading_order
from inarow.support.errors import InputError
from inarow.support.jit import kernel

_DIGIT = re.compile(r"[^\s,;]")
_NUMBER = re.compile(r"[^\s,;]+")
_CELL = re.compile(r"[a-z]\d+|[^\s,;]+")
_ROUNDED = re.compile(r"\d[.,]\d+e\+?\d+")
_TAKEN = 3
_ENDINGS = {LOST: "won the game", DRAWN: "filled the board"}


@cache
def move_names(rules: Rules) -> tuple[int | str, ...]:
    """What users call each move: a column's number, or a cell's name."""
    if rules.gravity:
        return tuple(range(1, rules.columns + 1))
    return tuple(f"{ascii_lowercase[column]}{row + 1}" for row, column in reading_order(rules))


def format_moves(rules: Rules, moves: Iterable[int]) -> str:
    names = move_names(rules)
    return ("" if _are_digits(rules) else " ").join(str(names[move]) for move in moves)


def parse_moves(rules: Rules, text: str) -> list[int]:
    """Moves counted from 0. Spaces, commas and semicolons may stand between them."""
    pattern = _DIGIT if _are_digits(rules) else _NUMBER if rules.gravity else _CELL
    words, moves = pattern.findall(text.lower()), _moves_by_name(rules)
    for number, word in enumerate(words, 1):
        if word not in moves:
            if _ROUNDED.fullmatch(text.strip().lower()):
                raise InputError(
                    f"a spreadsheet has rounded the moves to {text}: format them as text"
                )
            raise InputError(f"move {number} is {word[:20]!r}, but {_hint(rules, word)}")
    return [moves[word] for word in words]


def parse_position(rules: Rules, text: str) -> Positions:
    """The position after the moves, with shape (2,). The game must still be going on."""
    return position_after(rules, parse_moves(rules, text))


def position_after(rules: Rules, moves: Sequence[int]) -> Positions:
    position, state = _play_out(rules, moves)
    if state != ONGOING:
        raise InputError(f"move {len(moves)} {_ENDINGS[state]}, so there is nothing left to play")
    return position


def ending_of(rules: Rules, moves: Sequence[int]) -> int:
    """The state after the moves, which must all be legal."""
    return _play_out(rules, moves)[1]


def _play_out(rules: Rules, moves: Sequence[int]) -> tuple[Positions, int]:
    (position,) = empty_boards(1, rules)
    played, state = _replay(rules, np.array(moves, np.int64), position)
    if state == _TAKEN:
        name = move_names(rules)[moves[played]]
        place = (
            f"into column {name}, which is full" if rules.gravity else f"on {name}, which is taken"
        )
        raise InputError(f"move {played + 1} goes {place}")
    if played < len(moves):
        raise InputError(f"move {played} {_ENDINGS[state]}, so no move can follow")
    return position, state


def position_of_board(rules: Rules, board: Any) -> Positions:
    """From Kaggle's layout: all cells, top row first, as 0 (empty), 1 (first player) or 2."""
    size = rules.cells
    if not isinstance(board, list) or len(board) != size or any(c not in (0, 1, 2) for c in board):
        raise InputError(f"a board must list {size} cells, each 0, 1 or 2")
    marks = dict(zip(reading_order(rules), board, strict=True))
    first, second = ([cell for cell in marks if marks[cell] == mark] for mark in (1, 2))
    lead = len(first) - len(second)
    if lead not in (0, 1):
        raise InputError("impossible board: player 1 must have as many stones as 2, or one more")
    if rules.gravity and any(row and not marks[row - 1, column] for row, column in first + second):
        raise InputError("impossible board: a stone floats (the top row must come first)")
    either_to_move = cell_sets(rules, [first, second, second, first]).reshape(2, 2)
    if (states(rules, either_to_move) != ONGOING).any():
        raise InputError("the game on this board is over")
    return either_to_move[lead]


def _are_digits(rules: Rules) -> bool:
    return rules.gravity and rules.columns < 10


@cache
def _moves_by_name(rules: Rules) -> dict[str, int]:
    return {str(name): move for move, name in enumerate(move_names(rules))}


def _hint(rules: Rules, word: str) -> str:
    if not rules.gravity:
        return f"cells are a1 to {move_names(rules)[rules.columns - 1]}"
    if word == "0":
        return "columns count from 1"
    return f"columns are 1 to {rules.moves}" + ("" if _are_digits(rules) else ", with gaps between")


@kernel
def _replay(rules: Rules, moves: np.ndarray, position: Positions) -> tuple[int, int]:
    """How many moves could be played, and what stopped them. If nothing did, sets `position`."""
    own = other = no_cells(rules)
    for played in range(len(moves)):
        cell = cell_of(rules, playable(rules, own, other), moves[played])
        if not cell:
            return played, _TAKEN
        own, other = other, own | cell
        if has_line(rules, other):
            return played + 1, LOST
        if not playable(rules, own, other):
            return played + 1, DRAWN
    position[0], position[1] = own, other
    return len(moves), ONGOING
