"""Sets of cells as the bits of an integer, and the random numbers that kernels draw."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from inarow.game.wide import Wide, intrinsic, low_word
from inarow.jit import inline

# Signed, because Numba turns a mix of signed and unsigned integers into floats.
Cells = int
CellSets = np.ndarray  # of int64, or on a large board of the records that wide.py reads


@intrinsic
def count(_: Any, cells: Any) -> Any:
    """How many cells the set holds."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.trunc(builder.ctpop(*args), ir.IntType(64))

    return types.int64(cells if isinstance(cells, Wide) else types.int64), generate


@inline
def lowest(cells: Cells) -> Cells:
    return cells & -cells


@inline
def index_of(cell: Cells) -> int:
    return count(cell - 1)


@inline
def scramble(seed: int) -> int:
    """The next seed, and a good hash: SplitMix64's output function."""
    bits = np.uint64(seed) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


def digest(cells: Cells) -> int:
    """For kernels, the set as one word: itself if it is one, and else a hash."""
    raise NotImplementedError


@extending.overload(digest)
def _digest(cells):  # type: ignore[no-untyped-def]
    if not isinstance(cells, Wide):
        return lambda cells: cells
    words = cells.words

    def hash_words(cells):  # type: ignore[no-untyped-def]
        result = 0
        for word in range(words):
            result = scramble(result ^ low_word(cells >> 64 * word))
        return result

    return hash_words


@inline
def pick(cells: Cells, seed: int) -> Cells:
    """One cell of a set that is not empty, each as likely, decided by a scrambled seed."""
    for _ in range(((seed & 0xFFFFFFFF) * count(cells)) >> 32):
        cells &= cells - 1
    return lowest(cells)
