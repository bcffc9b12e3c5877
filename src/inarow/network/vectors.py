"""Vectors of 32 floats for kernels, which stay in the processor's registers.

Numba vectorises a short loop badly, and a sum not at all unless it may choose the order.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from inarow.game.bits import intrinsic
from inarow.support.jit import inline

LANES = 32
_FLOATS = ir.VectorType(ir.FloatType(), LANES)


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
