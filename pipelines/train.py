"""Stage: train one method, once for each seed."""

import shutil
import sys
from pathlib import Path
from typing import Any

from inarow.data.inputs import find_among, named_code
from inarow.data.runs import MODELS, Generation, Run
from inarow.game.rules import rules_of
from inarow.settings.schema import NO_PRESET, MinimaxGames, TrainingSettings
from inarow.support.code import fingerprint
from inarow.support.files import hash_of_files, key_of
from inarow.tracking.runs import Tracker
from inarow.tracking.store import locate_model
from inarow.tracking.training import identity_of, origin_of, tracked_training
from inarow.training import loop
from inarow_pipelines.runtime.flows import flow, log, summarize, tasks
from inarow_pipelines.runtime.stage import INPUTS, read_plan, run_stage


@flow("{method}")
def train(
    game: str,
    method: str,
    settings: TrainingSettings,
    seeds: list[int],
    folder: Path,
    inputs: Path | None = None,
    minimax_games: MinimaxGames | None = None,
    preset: str = NO_PRESET,
) -> Path:
    """Writes runs/METHOD below `folder`, and returns the first seed's model, in models/METHOD.

    `inputs` has copies of the dataset and the models that the settings name. Without it, they are
    the project's own. `minimax_games` and `preset` are for the record alone.
    """
    rules, tracker = rules_of(game), Tracker(game)
    find = find_among(inputs) if inputs else locate_model
    files = sorted(file for file in inputs.rglob("*") if file.is_file()) if inputs else []
    origin = origin_of(
        settings,
        minimax_games,
        preset=preset,
        code_hash=key_of([fingerprint(name) for name in (loop.__name__, *named_code(settings))]),
        inputs_hash=hash_of_files(*files)[:12] if len(files) > 1 else None,
    )
    runs = [Run(folder, method, seed) for seed in seeds]
    with tasks() as runner:
        for run in runs:
            loop.check_resumable(run, settings)
            if run.history_file.exists() and tracker.find(identity_of(run)):
                continue  # an earlier try finished this seed
            with tracked_training(tracker, run, origin) as to_mlflow:

                def report(generation: Generation) -> None:
                    to_mlflow(generation)
                    log(str(generation))

                options: Any = {"find": find, "datasets": inputs or Path(), "origin": origin}
                loop.train(rules, settings, run, runner, report, **options)
    shutil.copytree(runs[0].final_model(), folder / MODELS / method, dirs_exist_ok=True)
    summarize("\n".join(f"{method}, seed {run.seed}: {run.history()}" for run in runs))
    return folder / MODELS / method


if __name__ == "__main__":
    # The preset's name is not in this stage's plan, since only its values change the result.
    preset = read_plan("publish").parameters["preset"]
    run_stage(f"train@{sys.argv[1]}", train, inputs=INPUTS / sys.argv[1], preset=preset)
