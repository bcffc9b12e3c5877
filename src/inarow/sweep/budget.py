"""Training for a given CPU time, instead of a given number of generations."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from inarow.support.jobs import CPU_CLOCK, Runner, run_in_turn

if TYPE_CHECKING:
    from inarow.training.loop import Training


def train_within(training: "Training", budget: float | None) -> Iterator[float]:
    """Yields the CPU seconds spent after each generation. The clock stops meanwhile.

    The learning rate falls towards the last generation, so that is estimated anew after each.
    """
    spent, clocked = 0.0, 0.0

    def cost_of(work: Callable[[Runner], object]) -> float:
        nonlocal spent, clocked
        before, start = spent, CPU_CLOCK()
        work(run_in_turn)
        clocked += CPU_CLOCK() - start
        spent = clocked + training.source.earlier_cpu_seconds(training.generation)
        return spent - before

    playing = cost_of(training.start)
    step = 2 * playing  # a guess, until the first fit
    while training.generation < training.last:
        if budget:
            # The last step plays no games, so it costs only its fit.
            left = round((budget - spent + playing) / step)
            training.last = training.generation + max(1, left)
        step = cost_of(training.step)
        yield spent
