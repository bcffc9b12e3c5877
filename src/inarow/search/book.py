"""Connect Four's opening book, from `bitbully-databases` (MIT): every score at twelve stones."""

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from inarow.game.bitboards import cell_at, mirror
from inarow.game.bits import Cells
from inarow.game.rules import CONNECT_FOUR, Rules
from inarow.support.jit import inline

# Sorted words: a position's code, and below it one byte that says how the game ends.
Book = NDArray[np.int64]
NO_BOOK: Book = np.empty(0, np.int64)
BOOK_STONES = 12


@cache
def load_book() -> Book:
    data = files("bitbully_databases").joinpath("assets/book_12ply_distances.dat").read_bytes()
    records = np.frombuffer(data, [("code", ">i4"), ("ending", "u1")])
    book = records["code"].astype(np.int64)
    book <<= 8
    book |= records["ending"]
    return book


@inline
def win_score(rules: Rules, stones: int) -> int:
    """Pons's score of a win that leaves this many stones, or 0 if they do not fit the board."""
    return max(0, (rules.rows * rules.columns + 2 - stones) >> 1)


@inline
def look_up(book: Book, own: Cells, other: Cells) -> tuple[bool, int]:
    """Whether the book has the position, and its score. Precondition: it has `BOOK_STONES`."""
    # Only one of two mirror images is listed.
    for _ in range(2):
        code = _code(own, other)
        entry = _last_up_to(book, code << 8 | 0xFF)
        if entry >> 8 == code:
            # The byte is 0 for a draw, or 100 less the plies left, negative for a loss.
            ending = ((entry & 0xFF) ^ 0x80) - 0x80
            score = win_score(CONNECT_FOUR, BOOK_STONES + 100 - abs(ending))
            return True, score if ending > 0 else -score if ending else 0
        own, other = mirror(CONNECT_FOUR, own), mirror(CONNECT_FOUR, other)
    return False, 0


@inline
def _code(own: Cells, other: Cells) -> int:
    """Up each column, 10 for an own stone, 11 for another, then 0: as a signed 32-bit number."""
    code = 0
    for column in range(CONNECT_FOUR.columns):
        for row in range(CONNECT_FOUR.rows):
            cell = cell_at(CONNECT_FOUR, row, column)
            if cell & (own | other):
                code = code << 2 | (2 if cell & own else 3)
        code <<= 1
    return (code << 33) >> 32


@inline
def _last_up_to(book: Book, limit: int) -> int:
    # np.searchsorted would take longer to compile than the rest of this file.
    first, size = 0, len(book)
    while size > 1:
        half = size >> 1
        first += half if book[first + half] <= limit else 0
        size -= half
    return book[first]
