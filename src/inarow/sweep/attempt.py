"""One training of a sweep. It carries all that it needs, so any machine can run it."""

import threading
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import optuna
from pydantic import BaseModel

from inarow.data.runs import Run
from inarow.game.rules import Rules
from inarow.support.errors import InputError, redact
from inarow.support.jobs import run_in_turn
from inarow.sweep.objective import Objective
from inarow.sweep.space import Setup

RUNGS = (30, 60)  # the percentages of its budget at which a trial may be pruned
WHOLE = 100
UNPRUNED_TRIALS = 4
OVERRUN = 1.3  # a trial that spends more than this multiple of its budget is out
TOO_DEAR = "its generations take too long for sweep.cpu_seconds at this sweep.scale"
# A process has one CPU clock and one seed for Keras.
_ONE_AT_A_TIME = threading.Lock()

Curve = dict[int, float]  # the mean loss at each rung


class Outcome(BaseModel):
    state: str = "complete"  # or pruned, or fail
    reason: str = ""
    curve: Curve = {}
    losses: list[float] = []  # at the end
    generations: int = 0
    cpu_seconds: float = 0  # on games and fitting
    overhead_seconds: float = 0  # CPU time on all else, scoring included


@dataclass(frozen=True)
class Attempt:
    rules: Rules
    setup: Setup
    seed: int
    yardstick: Objective
    models: dict[str, dict[str, bytes]]  # the files of each model that the method names
    own_games: bytes  # and its file of games, if it names one
    budget: float | None  # CPU seconds, or None for the method's own number of generations
    rivals: list[Curve] | None = None  # of complete trials; None is never pruned

    def __call__(self) -> Outcome:
        from inarow.training import loop  # noqa: F401  (loading TensorFlow is no trial's cost)

        outcome = Outcome()
        with _ONE_AT_A_TIME, TemporaryDirectory() as folder:
            start = time.process_time()
            try:
                self._run(Path(folder), outcome)
            except OSError:  # the machine's fault, and not the settings'
                raise
            except Exception as error:
                reason = str(error) if isinstance(error, InputError) else repr(error)
                outcome.state, outcome.reason = "fail", redact(reason)
            outcome.overhead_seconds += time.process_time() - start
        return outcome

    def _run(self, folder: Path, outcome: Outcome) -> None:
        from inarow.training.loop import train

        def unpack(_: Rules, name: str) -> Path:
            model = folder / str(list(self.models).index(name))
            model.mkdir(exist_ok=True)
            for file, content in self.models[name].items():
                (model / file).write_bytes(content)
            return model

        run = Run(folder, "trial", self.seed)
        train(
            self.rules, self.setup.training, run, run_in_turn, find=unpack, cpu_seconds=self.budget
        )
        outcome.losses = self.yardstick.losses(run.final_model()).tolist()


def is_hopeless(curve: Curve, rivals: list[Curve]) -> bool:
    """Asks Optuna's median rule, in a study of its own, as a worker cannot reach the real one."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(pruner=optuna.pruners.MedianPruner(UNPRUNED_TRIALS))
    for rival in rivals:
        study.add_trial(optuna.create_trial(value=rival[WHOLE], intermediate_values=rival))
    trial = study.ask()
    for rung, loss in curve.items():
        trial.report(loss, rung)
    return trial.should_prune()
