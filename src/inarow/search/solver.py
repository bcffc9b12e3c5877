"""An exact Connect Four solver. Small boards have small_solver.py, and large ones none.

Scores follow Pascal Pons: 0 is a draw, a win is 22 less the winner's stones at the end, and a loss
the negative. Each search asks only whether a score reaches a target, and a few of them find it.
"""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from inarow.game.bitboards import (
    cell_at,
    cell_of,
    completing_cells,
    has_line,
    mirror,
    move_of,
    playable,
    safe_moves,
    winning_moves,
)
from inarow.game.bits import Cells, count, intrinsic, lowest
from inarow.game.positions import Positions
from inarow.game.rules import CONNECT_FOUR, Rules
from inarow.search.small_solver import is_small
from inarow.support.jit import inline, kernel

# Proven bounds, in buckets of two. An entry is one word that holds its whole key, so threads can
# share a table without locks, and what it holds changes the time taken but never an answer.
# From the top: 49 bits of key, 6 of work, 1 that marks a lower bound, and 7 of score.
Table = NDArray[np.int64]
_KEY_SHIFT, _WORK_SHIFT, _IS_LOWER, _SCORE_BIAS = 14, 8, 128, 64
CACHED_TABLE_BITS = 17

# The opening book, from `bitbully-databases` (MIT), has the scores of positions with twelve stones.
# It is sorted words: a position's code, and below it one byte that says how the game ends.
Book = NDArray[np.int64]
NO_BOOK: Book = np.empty(0, np.int64)
BOOK_STONES = 12

# The board is a constant here, so that the compiler can rate all moves at once in vector lanes.
_RULES = CONNECT_FOUR
_CELLS = _RULES.rows * _RULES.columns
_SPARE_ROW = _RULES.bottom << _RULES.rows
_ODD_ROWS = _RULES.bottom * 0b010101  # counted from 1
_LANES = 8
_WORST = -_CELLS  # below every score

# A frame of the search's stack: each move's rank, or 0 once it is dealt with, and then these.
_OWN, _OTHER, _BEST, _FIRST_NODE = range(_LANES, _LANES + 4)
_FRAME = 16
_STACK_WORDS = _FRAME * _CELLS


def has_solver(rules: Rules) -> bool:
    """Whether positions can be solved exactly, which `perfect` and the exam need."""
    return rules == CONNECT_FOUR or is_small(rules)


def new_table(bits: int) -> Table:
    """An empty table of `2 ** bits` entries, 8 bytes each. Precondition: `bits` is at least 1.

    From twelve stones on, one that fits the processor's own cache is faster than a larger one.
    """
    return np.zeros(1 << bits, np.int64)


@kernel
def move_scores(
    rules: Rules, table: Table, book: Book, positions: Positions, exact: bool
) -> NDArray[np.float32]:
    """Shape (n, moves), as `solve` scores them, and NaN if illegal."""
    scores = np.empty((len(positions), rules.moves), np.float32)
    for i in range(len(positions)):
        own, other = positions[i, 0], positions[i, 1]
        for move in range(rules.moves):
            cell = cell_of(rules, playable(rules, own, other), move)
            if not cell:
                scores[i, move] = np.nan
            elif has_line(rules, own | cell):
                scores[i, move] = win_score(count(own | other) + 1) if exact else 1
            else:
                scores[i, move] = -solve(rules, table, book, other, own | cell, exact)
    return scores


@inline
def solve(rules: Rules, table: Table, book: Book, own: Cells, other: Cells, exact: bool) -> int:
    """The score, or just its sign. The book may be empty. Precondition: nobody has a line."""
    if rules.board != _RULES.board or rules.k != _RULES.k:
        raise ValueError("the solver knows only Connect Four")
    stones = count(own | other)
    low, high = -win_score(stones + 2), win_score(stones + 1)
    if winning_moves(_RULES, own, other):
        low = high
    elif not safe_moves(_RULES, own, other):
        high = low
    while low < high and (exact or (low < 1 and high > -1)):
        target = _next_target(low, high) if exact else min(high, 1)
        bound = _search(table, book, own, other, target)
        if bound >= target:
            low = bound
        else:
            high = bound
    return low if exact else 1 if low > 0 else -1 if high < 0 else 0


@inline
def _next_target(low: int, high: int) -> int:
    """Far targets come first: they limit the depth, so a quick win is found without a long one."""
    middle = (low + high + 1) >> 1
    return max(middle, (high + 1) >> 1) if middle > 0 else min(middle, (low >> 1) + 1)


@kernel
def _search(table: Table, book: Book, own: Cells, other: Cells, target: int) -> int:
    """A lower bound on the score that reaches the target, or an upper bound that does not.

    Precondition: the mover has a safe move and no immediate win.
    """
    # The stack is explicit because Numba cannot cache recursive kernels reliably.
    stack = _stack_words(_STACK_WORDS)
    frame, nodes = 0, 0
    while True:
        nodes += 1
        best = _expand(table, book, stack, frame, own, other, target)
        stack[frame + _OWN], stack[frame + _OTHER] = own, other
        stack[frame + _FIRST_NODE] = nodes
        while True:
            rank = 0
            for move in range(_LANES):
                rank = max(rank, stack[frame + move])
            if best < target and rank:
                break
            _store(table, own, other, best, best >= target, nodes - stack[frame + _FIRST_NODE])
            if frame == 0:
                return best
            frame, target = frame - _FRAME, 1 - target
            own, other = stack[frame + _OWN], stack[frame + _OTHER]
            best = max(stack[frame + _BEST], -best)
        move = rank & (_LANES - 1)
        stack[frame + move], stack[frame + _BEST] = 0, best
        own, other = other, own | cell_of(_RULES, playable(_RULES, own, other), move)
        frame, target = frame + _FRAME, 1 - target


@inline
def _expand(
    table: Table, book: Book, stack: Any, frame: int, own: Cells, other: Cells, target: int
) -> int:
    """Ranks the moves that need a search, and returns the best bound of those that do not."""
    stones = count(own | other)
    cells = safe_moves(_RULES, own, other)
    floor = -max(win_score(stones + 4), 0)
    # This loop has no branches, so it is vectorised.
    for move in range(_LANES):
        cell = cell_of(_RULES, cells, move)
        least, rank = _rate(own | cell, other, stones + 1, move)
        floor = max(floor, least if cell else _WORST)
        stack[frame + move] = rank if cell else 0
    if floor >= target:
        return floor

    best = max(floor, win_score(stones + 5), 0)
    settled = best < target  # there is too little time left to win that well
    if not settled and stones == BOOK_STONES and len(book):
        settled, best = look_up(book, own, other)
    if settled:
        for move in range(_LANES):
            stack[frame + move] = 0
        return best

    # Probing every move's position first can end the search here (enhanced transposition cutoff).
    best = _WORST
    while cells:
        cell = lowest(cells)
        cells ^= cell
        entry = _probe(table, _key(other, own | cell))
        score = _SCORE_BIAS - (entry & (_IS_LOWER - 1))
        # The opponent's lower bound is our upper bound, which decides a move if it falls short.
        if entry and (score < target) == (entry & _IS_LOWER != 0):
            best = max(best, score)
            stack[frame + move_of(_RULES, cell)] = 0
    return best


@inline
def _rate(mine: Cells, theirs: Cells, stones: int, move: int) -> tuple[int, int]:
    """After my move: a score that I am sure of, and a rank that ends in the move's number."""
    threats = completing_cells(_RULES, mine) & ~(mine | theirs)
    least = _follow_up_score(mine, theirs, threats, stones)
    least = least if safe_moves(_RULES, theirs, mine) else win_score(stones + 2)
    # Moves that leave more threats go first, then central ones. A threat just above one of
    # theirs seldom comes into play.
    useful = threats & ~((completing_cells(_RULES, theirs) & ~(mine | theirs)) << 1)
    centrality = _LANES - 1 - abs(move - _RULES.moves // 2)
    return least, (count(useful) * _LANES + centrality) * _LANES + move


@inline
def _follow_up_score(mine: Cells, theirs: Cells, threats: Cells, stones: int) -> int:
    """What I am sure of by answering each move on top of it (Allis's claimeven).

    That leaves them the odd rows. A playable cell that is out of step may be theirs too, and I
    answer it with another such cell. Those pair up if I play second. If I play first I need a
    threat in an odd row, in whose column they get the even rows instead.
    """
    empty = _RULES.board & ~(mine | theirs)
    open_now = playable(_RULES, mine, theirs)
    odd_threat = lowest(threats & _ODD_ROWS & ~open_now) & -(stones & 1)
    its_top = ((odd_threat | _SPARE_ROW) - _RULES.bottom) & _SPARE_ROW
    its_column = its_top - (its_top >> _RULES.rows)
    their_share = empty & (_ODD_ROWS ^ its_column) | open_now
    # The game ends before a column grows past a threat of mine in my share.
    ends = threats & ~their_share | _SPARE_ROW
    below_ends = (ends - _RULES.bottom) & ~ends
    holds = not has_line(_RULES, theirs | their_share & below_ends)
    wins = has_line(_RULES, mine | empty & ~their_share)
    never_played = count(_RULES.board & (_RULES.board & ~below_ends) << 1)
    score = win_score(_CELLS - never_played) if wins else 0
    return score if holds & ((stones & 1 == 0) | (odd_threat != 0)) else _WORST


@inline
def _key(own: Cells, other: Cells) -> int:
    return own + (own | other) + _RULES.bottom


@inline
def _bucket(table: Table, key: int) -> int:
    return ((key * 0x2545F4914F6CDD1D) >> 34) & (len(table) - 2)


@inline
def _probe(table: Table, key: int) -> int:
    """The position's entry, or 0."""
    bucket = _bucket(table, key)
    first, second = table[bucket], table[bucket + 1]
    entry: Any = first if first >> _KEY_SHIFT == key else second
    return entry if entry >> _KEY_SHIFT == key else 0


@inline
def _store(table: Table, own: Cells, other: Cells, bound: int, is_lower: bool, nodes: int) -> None:
    """A bucket's first entry is the one that took most work, and its second the newest."""
    key = _key(own, other)
    bucket = _bucket(table, key)
    work = _bit_length(nodes)
    first = table[bucket]
    replaces = (first >> _KEY_SHIFT == key) | (work >= (first >> _WORK_SHIFT) & 63)
    entry = key << _KEY_SHIFT | work << _WORK_SHIFT | is_lower * _IS_LOWER | bound + _SCORE_BIAS
    table[bucket + (0 if replaces else 1)] = entry


@intrinsic
def _bit_length(_: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.sub(args[0].type(64), builder.ctlz(args[0], cgutils.false_bit))

    return types.int64(types.int64), generate


@intrinsic(prefer_literal=True)
def _stack_words(_: Any, size: Any) -> Any:
    """Uninitialised words on the machine's stack, which last until the kernel returns."""

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        return cgutils.alloca_once(builder, ir.IntType(64), size=size.literal_value)

    return types.CPointer(types.int64)(size), generate


@cache
def load_book() -> Book:
    data = files("bitbully_databases").joinpath("assets/book_12ply_distances.dat").read_bytes()
    records = np.frombuffer(data, [("code", ">i4"), ("ending", "u1")])
    book = records["code"].astype(np.int64)
    book <<= 8
    book |= records["ending"]
    return book


@inline
def win_score(stones: int) -> int:
    """The score of a win that leaves this many stones on the board."""
    return (44 - stones) >> 1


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
            score = win_score(BOOK_STONES + 100 - abs(ending))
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
