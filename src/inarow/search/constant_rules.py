"""Rules that kernels take as constants, at the price of compiling them again for each board.

The compiler then unrolls the loops along lines, and shifts wide integers by known amounts.
"""

from typing import Any

from numba import extending, typeof, types
from numba.core.typing.templates import AttributeTemplate

from inarow.game.rules import Rules, name_of, rules_of


class ConstantRules:
    """Pass it to a kernel in place of the rules."""

    def __init__(self, rules: Rules) -> None:
        self._numba_type_ = _Board(name_of(rules))


class _Board(types.Dummy):
    """A type for each board, under the board's name. Its values hold nothing."""


extending.register_model(_Board)(extending.models.OpaqueModel)


@extending.unbox(_Board)
def _unbox(_: _Board, __: Any, unboxer: Any) -> Any:
    return extending.NativeValue(unboxer.context.get_dummy_value())


@extending.infer_getattr
class _FieldTypes(AttributeTemplate):
    key = _Board

    def generic_resolve(self, board: _Board, field: str) -> Any:  # type: ignore[override]
        return typeof(getattr(rules_of(board.name), field))


@extending.lower_getattr_generic(_Board)
def _field(context: Any, builder: Any, board: _Board, _: Any, field: str) -> Any:
    value = getattr(rules_of(board.name), field)
    return context.get_constant_generic(builder, typeof(value), value)
