"""Flow: train a published experiment's methods, play its matches and log the results."""

import os
from pathlib import Path

from filelock import FileLock
from prefect import task
from prefect.cache_policies import NO_CACHE

from inarow.data.runs import Run
from inarow.game.rules import rules_of
from inarow.settings.schema import TrainingSettings
from inarow.study.measure import measure, study_runs
from inarow.study.results import Results, describe
from inarow.study.settings import find_study, load_study
from inarow.support.files import hash_of_files, untracked_folder, write_whole
from inarow.support.project import project_root
from inarow.tracking.runs import IDENTITY, Tracker, metrics_of
from inarow.tracking.store import locate_model, reaching_mlflow
from inarow.tracking.training import identity_of, origin_of, restore_training, tracked_training
from inarow_pipelines.runtime.flows import flow, summarize, tasks

STUDY_RUNS = "study_runs"


@flow("{name}")
def study(name: str) -> Results:
    """`name` is a settings file, or one of the bundled studies. Its work stays in study_runs/."""
    settings = load_study(find_study(name))
    home = untracked_folder(Path(os.path.relpath(project_root() / STUDY_RUNS)))
    folder, tracker = home / settings.name, Tracker(settings.game, settings.name)
    runs = study_runs(settings, folder, locate_model)
    with FileLock(f"{folder}.lock"):
        for method, training in settings.methods.items():
            for run in runs[method]:
                train(settings.game, training, run, tracker)
        with tasks() as runner:
            results = measure(settings, runs, locate_model, runner, folder)
        write_whole(folder / "results.json", results.model_dump_json(indent=1).encode())
        with reaching_mlflow():
            _log_results(tracker, results, [folder / "results.json", *results.plots])
    summarize(describe(results), shown=False)
    return results


@task(task_run_name="train {run.method}, seed {run.seed}", cache_policy=NO_CACHE)
def train(game: str, settings: TrainingSettings, run: Run, tracker: Tracker) -> None:
    """One task, since a study's generation can take less time than starting a task does."""
    if not run.history_file.exists():
        from inarow.training import loop

        origin = origin_of(settings)
        with tracked_training(tracker, run, origin, registered=False) as report:
            loop.train(
                rules_of(game), settings, run, report=report, find=locate_model, origin=origin
            )
    elif not tracker.find(identity_of(run)):
        restore_training(tracker, run, registered=False)


def _log_results(tracker: Tracker, results: Results, files: list[Path]) -> None:
    if not tracker.find(identity := hash_of_files(*files)):
        run_id = tracker.start("study", "results", {"seeds": results.seeds}, {IDENTITY: identity})
        with tracker.finishing(run_id):
            tracker.describe(run_id, describe(results))
            tracker.client.log_batch(run_id, metrics_of(results.figures()))
            for file in files:
                tracker.client.log_artifact(run_id, str(file))
