"""Vectors of 32 floats for kernels, which stay in the processor's registers.

Numba vectorises a short loop badly, and a sum not at all unless it may choose the order.
"""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numpy.typing import NDArray

from inarow.game.bits import intrinsic
from inarow.support.jit import inline

LANES = 32
CACHE_LINE = 64  # bytes
_FLOATS = ir.VectorType(ir.FloatType(), LANES)


def pack_layers(weights: Sequence[NDArray]) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """From each dense layer's kernel and bias, their matrices end to end, and their shapes.

    A matrix has the bias as its last row, and is padded to whole vectors. It is stored a column of
    vectors at a time, so that one of those can serve many positions from the processor's cache.
    """
    joined = (np.vstack(weights[i : i + 2]) for i in range(0, len(weights), 2))
    matrices = [np.pad(matrix, [(0, 0), (0, -matrix.shape[1] % LANES)]) for matrix in joined]
    columns = (matrix.reshape(len(matrix), -1, LANES).swapaxes(0, 1) for matrix in matrices)
    flat = np.concatenate([column.ravel() for column in columns])
    return aligned(flat), np.array([matrix.shape for matrix in matrices])


def aligned(array: NDArray) -> NDArray[np.float32]:
    """A copy that starts on a cache line. A read across two lines takes twice as long."""
    room = np.empty(array.size + CACHE_LINE // 4, np.float32)
    start = -room.ctypes.data % CACHE_LINE // 4
    copy = room[start : start + array.size].reshape(array.shape)
    copy[...] = array
    return copy


class _Vector(types.Type):
    pass


_VECTOR = _Vector("Vector")


@extending.register_model(_Vector)
class _Model(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, _FLOATS)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), _FLOATS.as_pointer())


def _shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(cgutils.int32_t, LANES)(lanes))


@intrinsic
def read(_: Any, array: Any, start: Any) -> Any:
    """From a contiguous float32 array, whose entries are counted as if it were flat."""
    return _VECTOR(array, types.int64), lambda *call: call[1].load(_address(*call), align=4)


@intrinsic
def write(_: Any, array: Any, start: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.void(array, types.int64, _VECTOR), generate


@intrinsic
def filled(_: Any, number: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        first = builder.insert_element(_FLOATS(None), args[0], cgutils.int32_t(0))
        return _shuffled(builder, first, [0] * LANES)

    return _VECTOR(types.float32), generate


@intrinsic
def maximum(_: Any, one: Any, other: Any) -> Any:
    return _VECTOR(_VECTOR, _VECTOR), lambda _, builder, __, args: builder.select(
        builder.fcmp_ordered(">", *args), *args
    )


@intrinsic
def where_positive(_: Any, condition: Any, vector: Any) -> Any:
    """The other lanes are 0."""
    return _VECTOR(_VECTOR, _VECTOR), lambda _, builder, __, args: builder.select(
        builder.fcmp_ordered(">", args[0], _FLOATS(None)), args[1], _FLOATS(None)
    )


@intrinsic
def total(_: Any, vector: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        (sums,) = args
        for half in (16, 8, 4, 2, 1):
            sums = builder.fadd(sums, _shuffled(builder, sums, [i ^ half for i in range(LANES)]))
        return builder.extract_element(sums, cgutils.int32_t(0))

    return types.float32(_VECTOR), generate


@inline
def add_to(array: Any, start: int, vector: Any) -> None:
    write(array, start, read(array, start) + vector)


def _define(function: Any, instruction: Any) -> None:
    extending.type_callable(function)(lambda _: lambda a, b: a if a == b == _VECTOR else None)
    lower = extending.lower_builtin(function, _Vector, _Vector)
    lower(lambda _, builder, __, args: instruction(builder, *args))


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
