from contextlib import contextmanager
from types import SimpleNamespace

import pytest

import inarow
from inarow.data.runs import Run
from inarow.settings.schema import TrainingSettings
from inarow.support.errors import InputError
from inarow.training import budget
from inarow.training.budget import counts_of, train_to_budget


class Machine:
    """Trains by a clock of its own. Games cost `drift` times as much after the first fifth."""

    def __init__(self, per_game, per_step, stored=0, drift=1):
        self.now, self.costs, self.tracked = 0, (per_game, per_step, stored, drift), []

    def train(self, settings, run, report, **_):
        (per_game, per_step, stored, drift), start = self.costs, self.now
        run.folder.mkdir(parents=True)  # fails if an earlier try is still there
        for number in range(settings.generations + 1):
            factor = drift if number > max(4, settings.generations / 5) else 1
            self.now += bool(number) * (0.02 + per_step * settings.steps)
            self.now += (number < settings.generations) * factor * per_game * settings.games
            report(SimpleNamespace(number=number))
        self.cost = self.now - start + stored
        return SimpleNamespace(generations=[SimpleNamespace(cpu_seconds=self.cost)])

    @contextmanager
    def track(self, settings):
        self.tracked.append(settings)
        yield id

    def run(self, settings, seconds, folder, monkeypatch):
        monkeypatch.setattr(budget, "CPU_CLOCK", lambda: self.now)
        given = settings, Run(folder, "any", 1), seconds, self.costs[2], self.train, self.track
        return train_to_budget(*given)


@pytest.mark.parametrize("seconds", [8, 60, 3000])
@pytest.mark.parametrize(("per_game", "per_step"), [(4e-4, 0.015), (1e-5, 0.2), (0.005, 0.001)])
def test_cheap_and_expensive_methods_cost_the_budget_at_the_first_try(
    seconds, per_game, per_step, tmp_path, monkeypatch
):
    machine = Machine(per_game, per_step)
    counted = machine.run(TrainingSettings(), seconds, tmp_path, monkeypatch)
    assert machine.cost == pytest.approx(seconds, rel=0.07)
    assert machine.tracked == [counted]
    assert counted.games / counted.steps == pytest.approx(5000 / 160, rel=0.3)


def test_a_run_that_misses_starts_again(tmp_path, monkeypatch, capsys):
    machine = Machine(4e-4, 0.015, drift=2)
    machine.run(TrainingSettings(), 300, tmp_path, monkeypatch)
    assert machine.cost == pytest.approx(300, rel=0.07)
    assert len(machine.tracked) == 2
    assert "trains again" in capsys.readouterr().err


def test_stored_games_count_towards_the_budget(tmp_path, monkeypatch):
    settings, machine = TrainingSettings(dataset="minimax_games"), Machine(0, 0.015, stored=70)
    assert machine.run(settings, 100, tmp_path, monkeypatch).games == settings.games
    assert machine.cost == pytest.approx(100, rel=0.07)
    with pytest.raises(InputError, match="took 70 CPU seconds: raise cpu_seconds"):
        machine.run(settings, 60, tmp_path, monkeypatch)


def test_a_broken_run_goes_on_with_the_counts_that_it_had(tmp_path, monkeypatch):
    first = Machine(4e-4, 0.015).run(TrainingSettings(), 100, tmp_path, monkeypatch)
    slower = Machine(4e-3, 0.15)
    slower.train = lambda *_: SimpleNamespace(generations=[SimpleNamespace(cpu_seconds=100)])
    assert slower.run(TrainingSettings(), 100, tmp_path, monkeypatch) == first


@pytest.mark.slow
def test_the_counts_repeat_a_real_run_to_the_byte():
    run = inarow.train(cpu_seconds=6, layers=[32])
    counts = counts_of(TrainingSettings(**run.settings))
    assert counts["games"] < 5000
    assert inarow.train(layers=[32], **counts).model.card == run.model.card
