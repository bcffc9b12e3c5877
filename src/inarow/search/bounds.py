"""The solver's transposition table: proven bounds on scores, in buckets of two entries.

An entry holds its position's whole key, so a table changes the time taken but never an answer.
Its first word has, from the top: 49 bits of key, 5 of work, 1 that marks a lower bound, and 9 of
score. The rest of a longer key follows in further words, so threads must not share a table.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from inarow.game.bits import Cells, digest, intrinsic, low_word
from inarow.game.rules import Rules
from inarow.support.jit import inline

Table = NDArray[np.int64]  # (entries, words)
_KEY_SHIFT, _WORK_SHIFT, _MOST_WORK, _IS_LOWER, _SCORE_BIAS = 15, 10, 31, 512, 256


def new_table(rules: Rules, bits: int) -> Table:
    """An empty table of `2 ** bits` entries. Precondition: `bits` is at least 1."""
    return np.zeros((1 << bits, _entry_words.py_func(rules)), np.int64)  # type: ignore[attr-defined]


@inline
def probe(rules: Rules, table: Table, own: Cells, other: Cells) -> tuple[bool, bool, int]:
    """Whether the position has a bound, whether that is a lower one, and its score."""
    key = _key(rules, own, other)
    place = _bucket(table, key)
    first, second = _entry(rules, table, place, key), _entry(rules, table, place + 1, key)
    entry = first if first else second
    return entry != 0, entry & _IS_LOWER != 0, (entry & (_IS_LOWER - 1)) - _SCORE_BIAS


@inline
def store(
    rules: Rules, table: Table, own: Cells, other: Cells, bound: int, is_lower: bool, nodes: int
) -> None:
    """A bucket's first entry is the one that took most work, and its second the newest."""
    key = _key(rules, own, other)
    place, work = _bucket(table, key), min(_bit_length(nodes), _MOST_WORK)
    took_more = work >= (table[np.uint64(place), 0] >> _WORK_SHIFT) & _MOST_WORK
    row = np.uint64(place + (0 if took_more | (_entry(rules, table, place, key) != 0) else 1))
    fields = work << _WORK_SHIFT | is_lower * _IS_LOWER | bound + _SCORE_BIAS
    table[row, 0] = low_word(key) << _KEY_SHIFT | fields
    for word in range(1, _entry_words(rules)):
        table[row, word] = low_word(key >> (64 * word - _KEY_SHIFT))


@inline
def _entry(rules: Rules, table: Table, place: int, key: Cells) -> int:
    """The first word of the entry there if it has this key, or else 0."""
    row = np.uint64(place)  # unsigned, which spares Numba's check for a negative index
    entry: Any = table[row, 0]
    difference = (entry ^ low_word(key) << _KEY_SHIFT) >> _KEY_SHIFT
    for word in range(1, _entry_words(rules)):
        difference |= table[row, word] ^ low_word(key >> (64 * word - _KEY_SHIFT))
    return 0 if difference else entry


@inline
def _key(rules: Rules, own: Cells, other: Cells) -> Cells:
    """No two positions share one. Precondition: a board without gravity takes at most 24 bits."""
    return own + (own | other) + rules.bottom if rules.gravity else own << 24 | other


@inline
def _entry_words(rules: Rules) -> int:
    return ((rules.rows + 1) * rules.columns + _KEY_SHIFT + 63) >> 6


@inline
def _bucket(table: Table, key: Cells) -> int:
    mixed = digest(key) * 0x2545F4914F6CDD1D
    # A product's middle bits ignore the key's highest ones, so its top is folded in.
    return (mixed >> 34 ^ mixed >> 50) & (len(table) - 2)


@intrinsic
def _bit_length(_: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.sub(args[0].type(64), builder.ctlz(args[0], cgutils.false_bit))

    return types.int64(types.int64), generate
