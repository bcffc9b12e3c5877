import tracemalloc

import numpy as np
import pytest

from inarow.game.rules import CONNECT_FOUR
from inarow.training.examples import Examples, ReplayBuffer


def numbered(start, stop):
    numbers = np.arange(start, stop)
    policies = np.repeat(numbers[:, None], 7, axis=1).astype(np.uint8)
    return Examples(np.stack([numbers, -numbers], axis=1), policies, numbers.astype(np.float32))


@pytest.mark.parametrize(
    ("capacity", "window", "step", "oldest"),
    [(1000, 1.0, 30, 0), (1000, 0.25, 30, 90), (50, 1.0, 30, 70), (50, 1.0, 120, 70)],
)
def test_draws_whole_examples_from_the_newest(capacity, window, step, oldest):
    replay = ReplayBuffer(CONNECT_FOUR, capacity, window)
    for start in range(0, 120, step):
        replay.add(numbered(start, start + step))
    sample = replay.sample(3000, np.random.default_rng(0))
    assert set(sample.values) == set(range(oldest, 120))
    assert (sample.positions[:, 0] == sample.values).all()
    assert (sample.policies[:, 6] == sample.values).all()


def test_memory_does_not_grow_with_the_examples_added():
    tracemalloc.start()
    try:
        replay = ReplayBuffer(CONNECT_FOUR, capacity=10_000, window=1.0)
        for start in range(0, 500_000, 5000):
            replay.add(numbered(start, start + 5000))
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert replay.added == 500_000
    assert held < 2 * 27 * 10_000
