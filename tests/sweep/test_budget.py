from types import SimpleNamespace

import pytest

from inarow.sweep import budget
from inarow.sweep.attempt import is_hopeless


class Clockwork:
    """A training whose games and fits cost exactly what they are told to."""

    def __init__(self, playing, fitting):
        self.playing, self.fitting, self.clock = playing, fitting, 0
        self.generation, self.last = 0, 3
        self.source = SimpleNamespace(earlier_cpu_seconds=lambda _: 0)

    def start(self, runner):
        self.clock += self.playing

    def step(self, runner):
        self.generation += 1
        self.clock += self.fitting + self.playing * (self.generation < self.last)


@pytest.mark.parametrize(("playing", "fitting"), [(1, 1), (0.1, 3), (7, 0.2), (0.3, 0.3)])
def test_cheap_and_dear_settings_spend_the_same(playing, fitting, monkeypatch):
    training = Clockwork(playing, fitting)
    monkeypatch.setattr(budget, "CPU_CLOCK", lambda: training.clock)
    for so_far in budget.train_within(training, 60):
        spent = so_far
        training.clock += 100  # scoring is free
    assert spent == pytest.approx(60, abs=(playing + fitting) / 2 + 1e-9)
    assert spent == pytest.approx(training.generation * (playing + fitting))


def test_only_a_trial_behind_the_median_of_enough_others_is_pruned():
    rivals = [{30: loss, 100: loss / 2} for loss in (0.1, 0.2, 0.3, 0.4)]
    assert is_hopeless({30: 0.26}, rivals)
    assert not is_hopeless({30: 0.24}, rivals)
    assert not is_hopeless({30: 0.9}, rivals[:3])
