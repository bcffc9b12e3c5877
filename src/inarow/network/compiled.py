"""Playing one of inarow's own networks in kernels, which is many times quicker than its graph."""

from collections.abc import Sequence
from typing import Any

from numba import extending, types

from inarow.game.positions import Floats, Positions
from inarow.game.rules import Rules
from inarow.search.cache import EvaluationCache
from inarow.search.constant_rules import ConstantRules
from inarow.search.puct import Batch, RootStats, SearchSettings, run_round
from inarow.support.jit import kernel

MOST_ROUNDS = 100  # between two calls from Python, which may watch a clock

Weights = Sequence[Floats]


class CompiledNetwork:
    """`packed` is a named tuple of weights, with a kernel `evaluate(packed, rules, positions)`."""

    def __init__(self, rules: Rules, packed: Any) -> None:
        self._rules, self._packed = ConstantRules(rules), packed

    def __call__(self, positions: Positions) -> tuple[Floats, Floats]:
        return self._packed.evaluate(self._rules, positions)

    def rounds(self, _: Rules, *arguments: Any) -> int:
        """With few positions, going back to Python after each round would take most of the time."""
        return _rounds(self._packed, self._rules, *arguments)


@extending.overload_method(types.BaseNamedTuple, "evaluate")
def _evaluate(packed, rules, positions):  # type: ignore[no-untyped-def]
    evaluate = packed.instance_class.evaluate
    return lambda packed, rules, positions: evaluate(packed, rules, positions)


@kernel
def _rounds(
    packed: Any,
    rules: Rules,
    settings: SearchSettings,
    batch: Batch,
    cache: EvaluationCache,
    positions: Positions,
    logits: Floats,
    values: Floats,
    stats: RootStats,
) -> int:
    done = 0
    while True:
        waiting = run_round(rules, settings, batch, cache, positions, logits, values, stats)
        done += 1
        if not waiting or done == MOST_ROUNDS:
            return waiting
        logits, values = packed.evaluate(rules, batch.leaves[:waiting])
