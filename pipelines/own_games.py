"""Stage: turn the files of games that methods name into datasets."""

import json
from functools import partial
from pathlib import Path

from inarow.data.reader import import_games
from inarow.data.runs import OWN_GAMES, dataset_folder
from inarow.game.rules import rules_of
from inarow.support.files import write_whole
from inarow.support.jobs import Job
from inarow_pipelines.runtime.flows import flow, summarize, tasks
from inarow_pipelines.runtime.stage import run_stage


@flow("own games")
def own_games(game: str, files: list[str], folder: Path) -> None:
    """Writes a dataset for each file in data/own_games, below `folder`."""
    rules = rules_of(game)
    jobs = [
        Job(
            f"import {file}",
            partial(import_games, rules, file, folder / dataset_folder(file)),
        )
        for file in files
    ]
    with tasks() as runner:
        lines = [f"{file}: {found}" for file, found in zip(files, runner(jobs), strict=True)]
    index = {file: dataset_folder(file).name for file in files}
    write_whole(folder / OWN_GAMES / "index.json", json.dumps(index, indent=2).encode())
    summarize("\n".join(lines) or "No method names a file of games.", shown=bool(files))


if __name__ == "__main__":
    run_stage("own_games", own_games)
