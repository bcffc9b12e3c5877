"""A sweep's trials in Optuna's storage, which several threads, processes or machines share.

A running trial has a heartbeat. When that stops, Optuna marks the trial failed and queues its
settings again. Such a trial has no `reason`, and does not count towards the sweep's total.
"""

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import optuna
from filelock import FileLock
from optuna.storages import RDBStorage, RetryHeartbeatStaleTrialCallback, fail_stale_trials
from optuna.trial import FrozenTrial, Trial, TrialState
from sqlalchemy import NullPool, create_engine, text
from sqlalchemy.exc import SQLAlchemyError

from inarow.support.errors import InputError
from inarow.support.files import drafting, sqlite_url, untracked_folder
from inarow.sweep.trial import PRUNER, WHOLE, Outcome, TrialError

FORMAT = 1
HEARTBEAT_SECONDS, GRACE_SECONDS = 2, 20
POLL_SECONDS = 0.5


class TrialStore:
    def __init__(self, folder: Path, url: str | None, name: str, about: dict[str, Any]) -> None:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)
        self._lock = FileLock(untracked_folder(folder) / "sweeps.lock")
        with self._lock:
            self.url = url or _local_database(folder / "sweeps.db")
        try:
            with self.alone():
                self._storage = RDBStorage(
                    self.url,
                    heartbeat_interval=HEARTBEAT_SECONDS,
                    grace_period=GRACE_SECONDS,
                    heartbeat_stale_trial_callback=RetryHeartbeatStaleTrialCallback(),
                )
                self.study = optuna.create_study(
                    storage=self._storage,
                    study_name=name,
                    direction="minimize",
                    pruner=PRUNER,
                    load_if_exists=True,
                )
                for key, value in (about | {"format": FORMAT}).items():
                    self.study.set_user_attr(key, value)
        except ImportError:
            raise InputError("for PostgreSQL, install inarow's `postgres` extra") from None
        except (SQLAlchemyError, ValueError) as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"cannot open the storage {self.url}: {reason}") from None

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keeps out all other workers, those of other machines too."""
        with self._lock, create_engine(self.url, poolclass=NullPool).begin() as database:
            if database.dialect.name == "postgresql":
                database.execute(text("SELECT pg_advisory_xact_lock(hashtext('inarow'))"))
            yield

    def finished(self) -> list[FrozenTrial]:
        trials = self.study.get_trials(False)
        return [t for t in trials if t.state.is_finished() and "reason" in t.user_attrs]

    def complete(self) -> list[FrozenTrial]:
        """The best first."""
        trials = self.study.get_trials(False, [TrialState.COMPLETE])
        return sorted(trials, key=lambda trial: trial.value or 0)

    def other_studies(self, prefix: str) -> int:
        names = optuna.get_all_study_names(self._storage)
        return sum(name.startswith(prefix) for name in names) - 1

    def run_trial(self, total: int, evaluate: Callable[[Trial], Outcome]) -> bool:
        """Runs one, or waits a little for others' trials. False once `total` have finished."""
        with ExitStack() as counting:
            counting.enter_context(self.alone())
            fail_stale_trials(self.study)
            # In this order, a trial that ends between the two is not missed.
            running = len(self.study.get_trials(False, [TrialState.RUNNING]))
            if (finished := len(self.finished())) >= total:
                return False
            if finished + running >= total:
                counting.close()
                time.sleep(POLL_SECONDS)
                return True

            def objective(trial: Trial) -> float:
                counting.close()  # the others can count this trial now
                return _value_of(trial, evaluate)

            # After a laptop's sleep, another worker may have given this trial up already.
            with suppress(optuna.exceptions.UpdateFinishedTrialError):
                self.study.optimize(objective, n_trials=1, catch=TrialError)
        return True


def _value_of(trial: Trial, evaluate: Callable[[Trial], Outcome]) -> float:
    try:
        outcome = evaluate(trial)
    except TrialError as error:
        trial.set_user_attr("reason", str(error))
        raise
    except BaseException:  # which was not the settings' fault, so they get another try
        trial.study.enqueue_trial(trial.params)
        raise
    for rung, loss in outcome.curve.items():
        trial.report(loss, rung)
    for key, value in outcome.model_dump(exclude={"curve", "losses"}).items():
        trial.set_user_attr(key, value)
    if outcome.reason:
        raise optuna.TrialPruned
    return outcome.curve[WHOLE]


def _local_database(file: Path) -> str:
    if not file.exists():
        with drafting(file) as draft:  # a kill would leave half of the tables
            RDBStorage(sqlite_url(draft)).engine.dispose()
    return sqlite_url(file)
