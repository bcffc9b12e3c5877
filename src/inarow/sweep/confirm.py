"""The best trial's settings against the current ones: at full size, with fresh seeds, on fresh
positions. The best of many trials is partly luck, and a small training is not a large one."""

from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np
from pydantic import BaseModel

from inarow.evaluation.statistics import Interval, paired_interval
from inarow.support.files import key_of, write_whole
from inarow.sweep.objective import IN_WORDS, Objective
from inarow.sweep.space import Changes, Setup
from inarow.sweep.sweep import Sweep
from inarow.sweep.trial import Outcome, TrialTraining

FIRST_SEED = 1_000_000

# Runs the trainings side by side, and calls back with each one's place and outcome.
RunAll = Callable[[Sequence[TrialTraining], Callable[[int, Outcome], None]], None]


class Side(BaseModel):
    loss: float
    by_seed: list[float]
    cpu_seconds: float


class Confirmation(BaseModel):
    trial: int
    changes: Changes
    measure: str
    current: Side
    best: Side
    gain_interval: Interval  # of the current loss less the best's
    confirmed: bool

    def __str__(self) -> str:
        low, high = self.gain_interval
        sides = {"current settings": self.current, f"trial {self.trial}": self.best}
        measure, seeds = IN_WORDS[self.measure].capitalize(), len(self.best.by_seed)
        lines = [f"{measure} in the confirmation, over {seeds} fresh seeds:"]
        lines += [
            f"  {name:18}{side.loss:6.2%} after {side.cpu_seconds:.0f} CPU seconds"
            for name, side in sides.items()
        ]
        lines.append(f"  the gain's 95% interval is {100 * low:.2f} to {100 * high:.2f} points")
        if not self.confirmed:
            return "\n".join([*lines, "That is no clear gain, so params.yaml stays as it is."])
        changes = (f"  {key}: {value}" for key, value in self.changes.items())
        return "\n".join([*lines, "Confirmed. params.yaml now has", *changes])


def confirm(sweep: Sweep, objective: Objective, run_all: RunAll) -> Confirmation:
    """The best settings get the CPU time that the current ones take."""
    trial = sweep.best()
    setup = sweep.space.current.changed(sweep.changes(trial))
    current = _train(sweep, sweep.space.current, None, objective, run_all)
    best = _train(sweep, setup, fmean(one.cpu_seconds for one in current), objective, run_all)
    gains = np.array([one.losses for one in current]) - np.array([one.losses for one in best])
    interval = paired_interval(gains)
    generations = round(fmean(one.generations for one in best))
    return Confirmation(
        trial=trial.number,
        changes=sweep.changes(trial) | setup.lasting(generations),
        measure=objective.measure,
        current=_side(current),
        best=_side(best),
        gain_interval=interval,
        confirmed=interval[0] > 0,
    )


def _train(
    sweep: Sweep, setup: Setup, budget: float | None, objective: Objective, run_all: RunAll
) -> list[Outcome]:
    """Keeps each outcome, so that a kill costs only the trainings under way."""
    seeds = range(FIRST_SEED, FIRST_SEED + sweep.settings.sweep.confirm_seeds)
    folder = sweep.folder / sweep.name
    files = {seed: folder / f"{key_of(setup.values(), budget, seed)}.json" for seed in seeds}
    missing = [seed for seed in seeds if not files[seed].exists()]

    def keep(place: int, outcome: Outcome) -> None:
        write_whole(files[missing[place]], outcome.model_dump_json().encode())

    run_all([sweep.training(setup, seed, objective, budget) for seed in missing], keep)
    return [Outcome.model_validate_json(file.read_bytes()) for file in files.values()]


def _side(outcomes: list[Outcome]) -> Side:
    losses = [fmean(outcome.losses) for outcome in outcomes]
    cpu_seconds = fmean(outcome.cpu_seconds for outcome in outcomes)
    return Side(loss=fmean(losses), by_seed=losses, cpu_seconds=cpu_seconds)
