"""Flow: an Optuna study, and the check of its best trial."""

import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial

from mlflow import MlflowException

from inarow.evaluation.exam import SPLITS
from inarow.support.errors import InputError
from inarow.support.jobs import Runner, progress_bar, worker_count
from inarow.sweep.attempt import Attempt, Outcome
from inarow.sweep.confirm import Confirmation, confirm
from inarow.sweep.objective import Objective, objective_of
from inarow.sweep.plots import draw_plots
from inarow.sweep.sweep import Sweep
from inarow.tracking.runs import Tracker
from inarow.tracking.store import locate_model, reaching_mlflow
from inarow.tracking.sweep import SweepRuns, sweep_runs
from inarow_pipelines.engine import run_stage
from inarow_pipelines.workers import Worker, drive, end_workers


def run_sweep(sweep: Sweep, trials: int, workers: int, confirming: bool) -> Confirmation | None:
    confirmation = None
    if not sweep.ledger.study.trials and sweep.ledger.other_studies(sweep.prefix):
        print("The space, settings or code have changed, so this is a new study.", file=sys.stderr)

    def body(runner: Runner) -> None:
        nonlocal confirmation
        tracker, crew = Tracker(sweep.settings.game), [Worker(runner) for _ in range(workers)]
        validation = objective_of(sweep.settings, SPLITS[0], locate_model, runner)
        with reaching_mlflow(), ExitStack() as stack:
            with sweep.ledger.alone():  # or two first starts would each make a parent run
                opened = sweep_runs(tracker, sweep.name, sweep.params(), validation.measure)
                runs = stack.enter_context(opened)
            try:
                _search(sweep, trials, validation, crew, runs)
                with sweep.ledger.lock:
                    _publish(sweep, validation.measure, runs)
                if confirming:
                    test = objective_of(sweep.settings, SPLITS[1], locate_model, runner)
                    confirmation = confirm(sweep, test, partial(_run_all, crew))
                    runs.log_confirmation(confirmation.model_dump())
            finally:
                sweep.ledger.close()
                end_workers()

    run_stage("sweep", body, sweep.name, threads=max(workers, worker_count()))
    return confirmation


def _search(
    sweep: Sweep, total: int, validation: Objective, crew: list[Worker], runs: SweepRuns
) -> None:
    ledger = sweep.ledger

    def work(worker: Worker) -> None:
        while trial := ledger.take(total, sweep.space.distributions):
            try:
                attempt = sweep.trial_attempt(trial, validation)
            except InputError as error:  # settings that are sound alone, but not together
                outcome = Outcome(state="fail", reason=str(error))
            else:
                outcome = worker.run(f"trial {trial.number}", attempt)
            with ledger.lock:
                if finished := ledger.finish(trial, outcome):
                    bar.update()
                    with suppress(MlflowException):  # the end of the sweep tries again
                        runs.log_trial(finished, sweep.changes(finished))

    with progress_bar("sweep", total, "trials", len(ledger.finished())) as bar:
        drive(crew, work, ledger.show_life)


def _publish(sweep: Sweep, measure: str, runs: SweepRuns) -> None:
    logged = runs.logged_trials()
    for trial in sweep.ledger.finished():
        if trial.number not in logged:
            runs.log_trial(trial, sweep.changes(trial))
    best, plots = sweep.best(), sweep.folder / sweep.name / "plots"
    draw_plots(sweep.ledger.study, measure, plots)
    runs.log_best(best, sweep.changes(best), plots)


def _run_all(
    crew: list[Worker], attempts: Sequence[Attempt], keep: Callable[[int, Outcome], None]
) -> None:
    queue = enumerate(attempts)

    def work(worker: Worker) -> None:
        for place, attempt in queue:
            keep(place, worker.run(f"confirm with seed {attempt.seed}", attempt))
            bar.update()

    with progress_bar("at full size", len(attempts), "trainings") as bar:
        drive(crew, work)
