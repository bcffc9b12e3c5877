"""Stage: train one method, once for each seed."""

import shutil
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from inarow.data.runs import MODELS, Run
from inarow.game.rules import rules_of
from inarow.settings.schema import TrainingSettings
from inarow.support.jobs import Runner, progress_bar
from inarow.tracking.runs import Tracker
from inarow.tracking.store import locate_model
from inarow.training.recording import RecordedTraining
from inarow_pipelines.engine import run_stage
from inarow_pipelines.plans import Plan, read_plan
from inarow_pipelines.unfinished import workshop


def train(method: str, runner: Runner) -> None:
    plan = read_plan("train", method)
    with workshop(method, plan) as folder:
        runs = [Run(folder, method, seed) for seed in plan.seeds]
        for run in runs:
            if not run.history_file.exists():
                _train_seed(plan, run, runner)
            print(f"{method}, seed {run.seed}: {run.history()}")
            output = replace(run, project=Path()).folder
            shutil.copytree(run.folder, output, ignore=shutil.ignore_patterns("state.npz"))
        shutil.copytree(runs[0].final_model(), MODELS / method)


def _train_seed(plan: Plan, run: Run, runner: Runner) -> None:
    tracker = Tracker(plan.game)
    training = RecordedTraining(
        rules_of(plan.game), TrainingSettings(**plan.settings), run, locate_model
    )
    title, last = f"{run.method}, seed {run.seed}", training.settings.generations
    with progress_bar(title, last, "generations") as bar:
        for generation in tracker.follow(run, training.settings, training.generations(runner)):
            bar.update(generation.number - bar.n)


if __name__ == "__main__":
    run_stage("train", partial(train, sys.argv[1]), sys.argv[1])
