"""Sets of cells as 64-bit words, and the random numbers that kernels draw."""

from typing import Any

import numpy as np
from numba import extending, types

from inarow.jit import inline

# Signed, because Numba turns a mix of signed and unsigned integers into floats.
Cells = int
# An intrinsic's first parameter is Numba's own, which a type checker would ask callers for.
intrinsic: Any = extending.intrinsic


@intrinsic
def count(_: Any, cells: Any) -> Any:
    """How many cells the set holds."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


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


@inline
def pick(cells: Cells, seed: int) -> Cells:
    """One cell of a set that is not empty, each as likely, decided by a scrambled seed."""
    for _ in range(((seed & 0xFFFFFFFF) * count(cells)) >> 32):
        cells &= cells - 1
    return lowest(cells)
