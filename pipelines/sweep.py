"""Flow: an Optuna study of one method's settings, and the check of its best trial."""

import sys
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from mlflow import MlflowException
from optuna import Trial
from pydantic import SecretStr

from inarow.settings.params import PARAMS, load_settings
from inarow.support.jobs import progress_bar, worker_count
from inarow.support.project import project_root
from inarow.sweep.apply import apply_changes
from inarow.sweep.confirm import Confirmation, confirm
from inarow.sweep.objective import Objective, objective_of
from inarow.sweep.sweep import Findings, Sweep
from inarow.sweep.trial import Outcome, TrialTraining
from inarow.tracking.runs import Tracker
from inarow.tracking.store import locate_model, reaching_mlflow
from inarow.tracking.sweep import SweepRuns
from inarow_pipelines.runtime.cluster import cluster_address
from inarow_pipelines.runtime.flows import flow, log, summarize, tasks
from inarow_pipelines.runtime.workers import Train, WorkerLostError, Workers

OWN_BYTES = 1_000_000_000  # for this process and the Prefect server


@flow("sweep")
def sweep(
    method: str | None = None,
    trials: int | None = 40,
    workers: int | None = None,
    apply: bool = False,
    storage: SecretStr | None = None,
) -> Findings | Confirmation:
    """Runs until the study has that many `trials`. With `apply`, confirms and writes the best."""
    settings, url = load_settings(project_root() / PARAMS), storage and storage.get_secret_value()
    study = Sweep(settings, method or settings.sweep.method, project_root(), url or None)
    if not study.store.study.trials and study.store.other_studies(study.prefix):
        print("The space, settings or code have changed, so this is a new study.", file=sys.stderr)
    if not trials:
        study.best()  # fails before anything starts, if there is none
    fitting = (
        worker_count() if cluster_address() else worker_count(study.worker_bytes(apply), OWN_BYTES)
    )
    size, tracker = workers or fitting, Tracker(settings.game)
    with tasks(max(size, worker_count())) as runner, reaching_mlflow():
        pool = Workers(size, runner)
        validation = objective_of(settings, locate_model, runner)
        runs = SweepRuns(tracker, study.name, study.params(), validation.measure)
        try:
            _search(study, trials or 0, validation, pool, runs)
            result: Findings | Confirmation = study.findings(validation.measure)
            if apply:
                fresh = objective_of(settings, locate_model, runner, confirming=True)
                result = confirm(study, fresh, partial(_train_all, pool))
                runs.log_confirmation(result.model_dump())
                if result.confirmed:
                    apply_changes(project_root() / PARAMS, study.method, result.changes)
        except BaseException as error:
            runs.fail(error)
            raise
        finally:
            pool.stop()
    summarize(str(result), shown=False)
    return result


def _search(
    study: Sweep, total: int, validation: Objective, pool: Workers, runs: SweepRuns
) -> None:
    store = study.store

    def step(train: Train) -> bool:
        def evaluate(trial: Trial) -> Outcome:
            training = study.suggest(trial, validation)
            log(f"trial {trial.number}: {study.changes(trial)}")
            return train(f"trial {trial.number}", training)

        goes_on = store.run_trial(total, evaluate)
        bar.update(len(store.finished()) - bar.n)
        with store.alone(), suppress(MlflowException):  # the end of the sweep tries again
            runs.log_trials(store.finished(), study.changes)
        return goes_on

    if len(store.finished()) < total:
        with store.alone():
            runs.open()
        with progress_bar("sweep", total, "trials", len(store.finished())) as bar:
            pool.repeat(step)
    with store.alone():
        runs.log_trials(store.finished(), study.changes)
        runs.finish(store.study, study.changes(study.best()), study.folder / study.name / "plots")


def _train_all(
    pool: Workers, trainings: Sequence[TrialTraining], keep: Callable[[int, Outcome], None]
) -> None:
    waiting = deque(enumerate(trainings))

    def step(train: Train) -> bool:
        try:
            place, training = waiting.popleft()
        except IndexError:
            return False
        try:
            keep(place, train(f"confirm with seed {training.seed}", training))
        except WorkerLostError:
            waiting.append((place, training))
            raise
        bar.update()
        return True

    with progress_bar("at full size", len(trainings), "trainings") as bar:
        while waiting:
            pool.repeat(step)
