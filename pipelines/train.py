"""Stage: train one method, once for each seed."""

import shutil
import sys
from functools import partial
from pathlib import Path

from inarow.data.runs import MODELS, Run
from inarow.game.rules import rules_of
from inarow.jobs import Runner
from inarow.progress import progress_bar
from inarow.settings.training import Recipe
from inarow.tracking.locate import locate_model
from inarow.tracking.runs import Tracker
from inarow.training.loop import Training
from inarow_pipelines.engine import run_stage
from inarow_pipelines.plans import read_plan


def train(method: str, runner: Runner) -> None:
    plan = read_plan("train", method)
    recipe, tracker = Recipe(**plan.settings), Tracker(plan.game)
    runs = [Run(Path(), method, seed) for seed in plan.seeds]
    for run in runs:
        training = Training(rules_of(plan.game), recipe, run, locate_model)
        with (
            tracker.training(run, training.recipe) as run_id,
            progress_bar(f"{method}, seed {run.seed}", recipe.generations, "generations") as bar,
        ):
            for generation in training.generations(runner):
                tracker.log_generation(run_id, generation)
                bar.update(generation.number - bar.n)
        print(f"{method}, seed {run.seed}: {run.history()}")
    shutil.copytree(runs[0].final_model(), MODELS / method, dirs_exist_ok=True)


if __name__ == "__main__":
    run_stage("train", partial(train, sys.argv[1]), sys.argv[1])
