"""One training of a sweep. It carries all that it needs, so any machine can run it."""

import threading
import time
from dataclasses import dataclass
from functools import partial
from math import ceil
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import optuna
from filelock import FileLock
from pydantic import BaseModel

from inarow.data.games import Games
from inarow.data.inputs import find_among
from inarow.data.minimax_games import MinimaxShards, warm_up
from inarow.data.runs import Generation, Run
from inarow.game.rules import Rules, name_of
from inarow.settings.schema import MinimaxGames
from inarow.support.code import fingerprint
from inarow.support.errors import InputError
from inarow.support.files import cache_folder, write_whole
from inarow.support.jobs import Job, run_in_turn
from inarow.sweep.objective import Objective
from inarow.sweep.space import Setup

RUNGS = (30, 60)  # the percentages of its budget at which a trial may be pruned
WHOLE = 100
PRUNER = optuna.pruners.MedianPruner(n_startup_trials=4)
OVERRUN = 1.3  # a trial that spends more than this multiple of its budget is out
TOO_SLOW = "its generations take too long for sweep.cpu_seconds at this sweep.scale"
GAMES_PER_PART = 250  # small, so that even a trial's generations get nearly their exact share
# A process has one CPU clock and one seed for Keras.
_ONE_AT_A_TIME = threading.Lock()

Curve = dict[int, float]  # the mean loss at each rung


class TrialError(InputError):
    """These settings cannot train. The sweep goes on."""


class Outcome(BaseModel):
    reason: str = ""  # why it was pruned, if it was
    curve: Curve = {}
    losses: list[float] = []  # at the end
    generations: int = 0
    cpu_seconds: float = 0  # on games and fitting
    overhead_seconds: float = 0  # CPU time on all else, scoring included


@dataclass(frozen=True)
class TrialTraining:
    rules: Rules
    setup: Setup
    seed: int
    objective: Objective
    inputs: dict[Path, bytes]  # the files that `collect_inputs` gave
    budget: float | None  # CPU seconds, or None for the method's own number of generations
    rivals: list[Curve] | None = None  # of complete trials; None is never pruned

    def __call__(self) -> Outcome:
        from inarow.training.loop import train  # before the clock starts: it loads TensorFlow

        outcome, games = Outcome(), None
        if self.setup.imitates_minimax:
            games = SharedGames(
                self.rules, self.setup.minimax_games, self.setup.training.generations
            )
        with _ONE_AT_A_TIME, TemporaryDirectory() as folder:
            run, start = Run(Path(folder), "trial", self.seed), time.process_time()
            for file, content in self.inputs.items():
                write_whole(run.project / file, content)
            rungs = RUNGS if self.rivals is not None else ()
            try:
                train(
                    self.rules,
                    self.setup.training,
                    run,
                    run_in_turn,
                    partial(self._report, run, outcome),
                    find=find_among(run.project),
                    datasets=run.project,
                    source=games,
                    cpu_seconds=self.budget,
                    checkpoints=[rung / WHOLE for rung in rungs],
                    resumable=False,
                )
                outcome.losses = self.objective.losses(run.final_model()).tolist()
                outcome.curve[WHOLE] = fmean(outcome.losses)
            except optuna.TrialPruned as pruning:
                outcome.reason = str(pruning)
            except OSError:  # the machine's fault, and not the settings'
                raise
            except Exception as error:
                raise TrialError(error if isinstance(error, InputError) else repr(error)) from error
        charged = outcome.cpu_seconds - (games.owed if games else 0)
        outcome.overhead_seconds = time.process_time() - start - charged
        return outcome

    def _report(self, run: Run, outcome: Outcome, generation: Generation) -> None:
        outcome.generations, outcome.cpu_seconds = generation.number, generation.cpu_seconds
        if self.rivals is None or self.budget is None:
            return
        if (share := generation.cpu_seconds / self.budget) > OVERRUN:
            raise optuna.TrialPruned(TOO_SLOW)
        due = [rung for rung in RUNGS if rung / WHOLE <= share and rung not in outcome.curve]
        if due and generation.has_checkpoint and share < 1:
            loss = self.objective.losses(run.checkpoint(generation.number)).mean()
            outcome.curve |= dict.fromkeys(due, float(loss))
            if is_hopeless(outcome.curve, self.rivals):
                raise optuna.TrialPruned("it is behind the median")


def is_hopeless(curve: Curve, rivals: list[Curve]) -> bool:
    """Asks Optuna's pruner, in a study of its own, as a worker cannot reach the real one."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(pruner=PRUNER)
    for rival in rivals:
        study.add_trial(optuna.create_trial(value=rival[WHOLE], intermediate_values=rival))
    trial = study.ask()
    for rung, loss in curve.items():
        trial.report(loss, rung)
    return trial.should_prune()


class SharedGames:
    """Minimax's games, played by a machine's first trial that needs them, and charged to each."""

    def __init__(self, rules: Rules, settings: MinimaxGames, generations: int) -> None:
        self._rules, self._parts = rules, settings.games / generations / GAMES_PER_PART
        facts = settings.model_dump(exclude={"games"}), fingerprint(MinimaxShards.__module__)
        self._folder = cache_folder("games", name_of(rules), GAMES_PER_PART, *facts)
        self._shards = MinimaxShards(rules, settings, self._folder)
        self.owed = 0.0  # the CPU seconds that reading has saved so far

    def parts(self, generation: int) -> range:
        return range(ceil((generation - 1) * self._parts), ceil(generation * self._parts))

    def jobs(self, generation: int, _: Any) -> list[Job]:
        name = f"read generation {generation}"
        return [Job(name, partial(self._fetch, part)) for part in self.parts(generation)]

    def warm_up(self, _: Any) -> Games:
        return warm_up(self._rules)

    def earlier_cpu_seconds(self, generation: int) -> float:
        return self.owed

    def _fetch(self, part: int) -> Games:
        start = time.thread_time()
        with FileLock(self._folder / f"{part}.lock"):
            (games,) = self._shards.games({part: GAMES_PER_PART}, run_in_turn)
        self.owed += self._shards.cpu_seconds(range(part, part + 1)) - (time.thread_time() - start)
        return games
