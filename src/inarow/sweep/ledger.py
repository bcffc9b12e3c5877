"""A sweep's trials in Optuna's storage, which several threads, processes or machines share."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import optuna
from filelock import FileLock
from optuna.trial import FrozenTrial, Trial, TrialState
from sqlalchemy import NullPool, create_engine, text
from sqlalchemy.exc import SQLAlchemyError

from inarow.support.errors import InputError
from inarow.support.files import drafting, untracked_folder
from inarow.support.processes import has_ended, is_on_this_machine, label_of
from inarow.sweep.attempt import WHOLE, Curve, Outcome

FORMAT = 1
BEAT_SECONDS = 30
SILENCE_SECONDS = 300  # after which another machine's trial counts as killed
OWNER = "owner"  # a running trial's process, and when that last showed life


class Ledger:
    def __init__(self, folder: Path, url: str | None, name: str, about: dict[str, Any]) -> None:
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        # SQLite cannot lock a row, so without this two workers could take the same trial.
        self.lock = FileLock(untracked_folder(folder) / "sweeps.lock")
        self._mine: dict[int, Trial] = {}
        self._closed = False
        with self.lock:
            self.url = url or _local_database(folder / "sweeps.db")
        try:
            with self.alone():
                self._storage = optuna.storages.RDBStorage(self.url)
                self.study = optuna.create_study(
                    storage=self._storage,
                    study_name=name,
                    direction="minimize",
                    load_if_exists=True,
                )
                for key, value in (about | {"format": FORMAT}).items():
                    self.study.set_user_attr(key, value)
        except ImportError as error:
            raise InputError("for PostgreSQL, install inarow's `postgres` extra") from error
        except (SQLAlchemyError, ValueError) as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"cannot open the storage {self.url}: {reason}") from error

    @contextmanager
    def alone(self) -> Iterator[None]:
        """For what the first of several starts creates. Other machines wait too."""
        with self.lock, create_engine(self.url, poolclass=NullPool).begin() as database:
            if database.dialect.name == "postgresql":
                database.execute(text("SELECT pg_advisory_xact_lock(hashtext('inarow'))"))
            yield

    def finished(self) -> list[FrozenTrial]:
        return [trial for trial in self.study.get_trials(False) if trial.state.is_finished()]

    def complete(self) -> list[FrozenTrial]:
        """The best first."""
        trials = self.study.get_trials(False, [TrialState.COMPLETE])
        return sorted(trials, key=lambda trial: trial.value or 0)

    def curves(self) -> list[Curve]:
        return [trial.intermediate_values for trial in self.complete()]

    def other_studies(self, prefix: str) -> int:
        names = optuna.get_all_study_names(self._storage)
        return sum(name.startswith(prefix) for name in names) - 1

    def take(self, total: int, distributions: dict[str, Any]) -> Trial | None:
        """A trial that was cut short, or else a new one, until the study has `total`."""
        with self.lock:
            if self._closed:
                return None
            for killed in filter(_is_abandoned, self.study.get_trials(False, [TrialState.RUNNING])):
                self._put_back(killed._trial_id)
            if not self.study.get_trials(False, [TrialState.WAITING]):
                if len(self.study.get_trials(False)) >= total:
                    return None
                # Through the queue, so that a trial has an owner from its first moment.
                self.study.enqueue_trial({}, {OWNER: _sign_of_life()})
            trial = self.study.ask(distributions)
            trial.set_user_attr(OWNER, _sign_of_life())
            self._mine[trial.number] = trial
            return trial

    def finish(self, trial: Trial, outcome: Outcome) -> FrozenTrial | None:
        with self.lock:
            if self._closed:
                return None
            for rung, loss in outcome.curve.items():
                self._storage.set_trial_intermediate_value(trial._trial_id, rung, loss)
            for key, value in outcome.model_dump(exclude={"state", "curve", "losses"}).items():
                trial.set_user_attr(key, value)
            state = TrialState[outcome.state.upper()]
            del self._mine[trial.number]
            return self.study.tell(trial, outcome.curve.get(WHOLE), state, skip_if_finished=True)

    def show_life(self) -> None:
        with self.lock:
            for trial in self._mine.values():
                trial.set_user_attr(OWNER, _sign_of_life())

    def close(self) -> None:
        """Puts this process's unfinished trials back in the queue."""
        with self.lock:
            self._closed = True
            while self._mine:
                self._put_back(self._mine.popitem()[1]._trial_id)

    def _put_back(self, trial_id: int) -> None:
        """It keeps its number and its settings."""
        self._storage.set_trial_user_attr(trial_id, OWNER, _sign_of_life())
        self._storage.set_trial_state_values(trial_id, TrialState.WAITING)


def _sign_of_life() -> tuple[str, float]:
    return label_of(), time.time()


def _is_abandoned(trial: FrozenTrial) -> bool:
    owner, seen = trial.user_attrs[OWNER]
    is_silent = time.time() - seen > SILENCE_SECONDS
    return has_ended(owner) or (is_silent and not is_on_this_machine(owner))


def _local_database(file: Path) -> str:
    if not file.exists():
        with drafting(file) as draft:  # a kill would leave half of the tables
            optuna.storages.RDBStorage(f"sqlite:///{draft}").engine.dispose()
    return f"sqlite:///{file}"
