"""Sets of cells as the bits of an integer, and the random numbers that kernels draw.

A large board needs several words. LLVM has integers of any width, and `Wide` gives them Python's
operators. NumPy has none, so an array stores such an integer as a record of words, and a named
tuple as a tuple of words. `load` reads either. Beside a wide integer, and on assignment to an
array, they convert by themselves.
"""

import operator
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global

from inarow.support.jit import inline

# Their parameters are Numba's own, which a type checker would ask callers for.
intrinsic: Any = extending.intrinsic
lower_cast: Any = extending.lower_cast


@cache
def stored_type(words: int) -> np.dtype:
    return np.dtype(np.int64 if words == 1 else [("words", np.int64, words)], align=True)


def stored(numbers: Iterable[int], words: int) -> np.ndarray:
    """An array of Python's integers, which must not be negative."""
    content = b"".join(number.to_bytes(8 * words, "little") for number in numbers)
    return np.frombuffer(content, stored_type(words)).copy()


class Wide(types.Type):
    def __init__(self, words: int) -> None:
        self.words = words
        super().__init__(f"Wide{words}")

    def unify(self, _: Any, other: Any) -> Any:
        return self if isinstance(other, types.Integer) or _as_wide(other) == self else None

    def can_convert_to(self, _: Any, other: Any) -> Any:
        is_stored = isinstance(other, types.Record) and _as_wide(other) == self
        return Conversion.safe if is_stored else None


def _as_wide(kind: Any) -> Wide | None:
    if isinstance(kind, types.UniTuple):
        return Wide(len(kind))
    if isinstance(kind, types.Record):
        return Wide(kind.size // 8)
    return kind if isinstance(kind, Wide) else None


@extending.register_model(Wide)
class _Model(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Wide) -> None:
        super().__init__(manager, kind, ir.IntType(64 * kind.words))


@intrinsic
def load(_: Any, kind: Any) -> Any:
    """The integer that an array's entry or a tuple of words stores."""
    result = _as_wide(kind) or types.int64
    return result(kind), lambda context, builder, _, args: context.cast(
        builder, *args, kind, result
    )


@intrinsic
def low_word(_: Any, kind: Any) -> Any:
    return types.int64(kind), lambda _, builder, __, args: builder.trunc(*args, ir.IntType(64))


@lower_cast(types.Integer, Wide)
def _from_integer(context: Any, builder: Any, kind: Any, wide: Wide, value: Any) -> Any:
    word = context.cast(builder, value, kind, types.int64)
    return builder.sext(word, context.get_value_type(wide))


@lower_cast(types.Record, Wide)
def _from_record(context: Any, builder: Any, _: Any, wide: Wide, address: Any) -> Any:
    pointer = context.get_value_type(wide).as_pointer()
    return builder.load(builder.bitcast(address, pointer), align=8)


@lower_cast(types.UniTuple, Wide)
def _from_tuple(context: Any, builder: Any, kind: Any, wide: Wide, words: Any) -> Any:
    return _from_record(context, builder, kind, wide, cgutils.alloca_once_value(builder, words))


@lower_cast(Wide, types.Record)
def _to_record(context: Any, builder: Any, _: Wide, record: Any, value: Any) -> Any:
    address = cgutils.alloca_once_value(builder, value)
    return builder.bitcast(address, context.get_value_type(record))


def _define(generate: Callable[..., Any], *functions: Any, result: Any = None) -> None:
    """Gives the operators a meaning wherever an operand is wide."""

    def generic(_: Any, kinds: Any, __: Any) -> Any:
        wide = next((kind for kind in kinds if isinstance(kind, Wide)), None)
        return wide and (result or wide)(*[wide] * len(kinds))

    for function in functions:
        infer_global(function)(type("Wide", (AbstractTemplate,), {"generic": generic}))
        for operands in ([Wide], [Wide, Wide]):
            lower = extending.lower_builtin(function, *operands)
            lower(lambda _, builder, __, args: generate(builder, *args))


def _comparison(sign: str) -> Callable[..., Any]:
    """With one operand, it compares to zero."""
    return lambda builder, a, b=None: builder.icmp_unsigned(sign, a, b or a.type(0))


_define(ir.IRBuilder.and_, operator.and_, operator.iand)
_define(ir.IRBuilder.or_, operator.or_, operator.ior)
_define(ir.IRBuilder.xor, operator.xor, operator.ixor)
_define(ir.IRBuilder.add, operator.add, operator.iadd)
_define(ir.IRBuilder.sub, operator.sub, operator.isub)
_define(ir.IRBuilder.shl, operator.lshift, operator.ilshift)
_define(ir.IRBuilder.lshr, operator.rshift, operator.irshift)
_define(ir.IRBuilder.not_, operator.invert)
_define(ir.IRBuilder.neg, operator.neg)
_define(_comparison("=="), operator.eq, operator.not_, result=types.boolean)
_define(_comparison("!="), operator.ne, bool, result=types.boolean)


# Signed, because Numba turns a mix of signed and unsigned integers into floats.
Cells = int
CellSets = np.ndarray  # of int64, or on a large board of the records that `load` reads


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
