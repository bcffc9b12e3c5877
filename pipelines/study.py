"""Flow: train a study's methods, play its matches and log the results."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from inarow.data.runs import Generation, Run
from inarow.game.rules import rules_of
from inarow.study.measure import measure, study_runs
from inarow.study.results import Results, describe
from inarow.study.settings import Study
from inarow.support.files import untracked_folder, write_whole
from inarow.support.jobs import Job, Runner, progress_bar, run_in_threads
from inarow.support.project import project_root
from inarow.tracking.runs import Tracker, identity_of
from inarow.tracking.store import locate_model, reaching_mlflow
from inarow.tracking.study import log_results
from inarow_pipelines.engine import run_stage

STUDY_RUNS = "study_runs"
TASK_SECONDS = 2


def run_study(study: Study) -> Results:
    home = Path(os.path.relpath(project_root() / STUDY_RUNS))
    folder = home / study.name
    by_method, file = study_runs(study, folder, locate_model), folder / "results.json"

    def body(runner: Runner) -> None:
        tracker = Tracker(study.game, study.name)
        for runs in by_method.values():
            for run in runs:
                _train(study, run, tracker, runner)
        results = measure(study, by_method, locate_model, runner, folder)
        write_whole(file, results.model_dump_json(indent=1).encode())
        with reaching_mlflow():
            log_results(tracker, results.figures(), describe(results), [file, *results.plots])

    with FileLock(untracked_folder(home) / f"{study.name}.lock"):
        run_stage("study", body, study.name)
        return Results.model_validate_json(file.read_bytes())


def _train(study: Study, run: Run, tracker: Tracker, runner: Runner) -> None:
    title, settings = f"{run.method}, seed {run.seed}", study.methods[run.method]
    if not run.history_file.exists():
        from inarow.training.recording import RecordedTraining

        training = RecordedTraining(rules_of(study.game), settings, run, locate_model)
        generations = _in_tasks(f"train {title}", training.generations(run_in_threads), runner)
    elif not tracker.find(identity_of(run)):
        generations = iter(run.history().generations)
    else:
        return
    with progress_bar(title, settings.generations, "generations") as bar:
        for generation in tracker.follow(run, settings, generations):
            bar.update(generation.number - bar.n)


def _in_tasks(name: str, generations: Iterator[Generation], runner: Runner) -> Iterator[Generation]:
    """Many generations to a task, since a study's can take less time than starting a task does."""

    def stretch() -> list[Generation]:
        done, end = [], time.monotonic() + TASK_SECONDS
        while time.monotonic() < end and (generation := next(generations, None)):
            done.append(generation)
        return done

    while True:
        (done,) = runner([Job(name, stretch, repeatable=False)])
        if not done:
            return
        yield from done
