"""Stage: turn the files of games that methods name into datasets."""

import json
from functools import partial
from pathlib import Path

from inarow.data.reader import import_games
from inarow.data.runs import OWN_GAMES, dataset_folder
from inarow.game.rules import rules_of
from inarow.support.files import write_whole
from inarow.support.jobs import Job, Runner
from inarow_pipelines.engine import run_stage
from inarow_pipelines.plans import Plan, read_plan


def import_all(plan: Plan, runner: Runner) -> None:
    rules, files = rules_of(plan.game), plan.inputs
    jobs = [
        Job(f"import {file}", partial(import_games, rules, Path(file), dataset_folder(file)))
        for file in files
    ]
    for file, summary in zip(files, runner(jobs), strict=True):
        print(f"{file}: {summary}")


if __name__ == "__main__":
    plan = read_plan("own_games")
    index = {file: dataset_folder(file).name for file in plan.inputs}
    write_whole(OWN_GAMES / "index.json", json.dumps(index, indent=2).encode())
    if plan.inputs:
        run_stage("own games", partial(import_all, plan))
