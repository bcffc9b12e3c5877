"""Stage: train one method, once for each seed."""

import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from inarow.data.inputs import find_among, named_code
from inarow.data.runs import MODELS, History, Origin, Run, cost_of, summary_of
from inarow.game.rules import rules_of
from inarow.settings.schema import MINIMAX, NO_PRESET, MinimaxGames, TrainingSettings
from inarow.support.code import fingerprint
from inarow.support.files import hash_of_files, key_of
from inarow.tracking.runs import Tracker
from inarow.tracking.store import locate_model
from inarow.tracking.training import identity_of, origin_of, tracked_training
from inarow.training import loop
from inarow.training.budget import Report, counts_of, train_to_budget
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
    cpu_seconds: float | None = None,
) -> Path:
    """Writes runs/METHOD below `folder`, and returns the first seed's model, in models/METHOD.

    `inputs` has copies of the dataset and the models that the settings name. Without it, they are
    the project's own. `minimax_games` and `preset` are for the record alone. With `cpu_seconds`,
    the counts are resized so that each seed costs that much.
    """
    rules, tracker, datasets = rules_of(game), Tracker(game), inputs or Path()
    find = find_among(inputs) if inputs else locate_model
    files = sorted(file for file in inputs.rglob("*") if file.is_file()) if inputs else []
    facts = {
        "preset": preset,
        "cpu_seconds": cpu_seconds,
        "code_hash": key_of([fingerprint(name) for name in (loop.__name__, *named_code(settings))]),
        "inputs_hash": hash_of_files(*files)[:12] if len(files) > 1 else None,
    }
    if minimax_games and cpu_seconds and settings.dataset == MINIMAX:
        played = summary_of(str(settings.stored_games), datasets).games
        minimax_games = minimax_games.model_copy(update={"games": played})

    def origin(counted: TrainingSettings) -> Origin:
        return origin_of(counted, minimax_games, **facts)

    @contextmanager
    def track(run: Run, counted: TrainingSettings) -> Iterator[Report]:
        if run.history_file.exists() and tracker.find(identity_of(run)):
            yield id  # an earlier try finished this seed
            return
        with tracked_training(tracker, run, origin(counted)) as to_mlflow:
            yield lambda generation: (to_mlflow(generation), log(str(generation)))

    first, *others = runs = [Run(folder, method, seed) for seed in seeds]
    with tasks() as runner:

        def train_one(counted: TrainingSettings, run: Run, report: Report, **more: Any) -> History:
            more |= {"find": find, "datasets": datasets, "origin": origin(counted)}
            return loop.train(rules, counted, run, runner, report, **more)

        if cpu_seconds:  # the first seed finds the counts for all
            stored = cost_of(settings.stored_games, datasets)
            given = settings, first, cpu_seconds, stored, train_one, partial(track, first)
            settings = train_to_budget(*given)
        for run in others if cpu_seconds else runs:
            loop.check_resumable(run, settings)
            with track(run, settings) as report:
                train_one(settings, run, report)
    shutil.copytree(first.final_model(), folder / MODELS / method, dirs_exist_ok=True)
    lines = [f"{method}, seed {run.seed}: {run.history()}" for run in runs]
    summarize("\n".join(lines + [_repeating(settings, minimax_games)] * bool(cpu_seconds)))
    return folder / MODELS / method


def _repeating(settings: TrainingSettings, minimax_games: MinimaxGames | None) -> str:
    counts: dict[str, Any] = dict(counts_of(settings))
    if minimax_games and settings.dataset == MINIMAX:
        counts[MINIMAX] = (settings.minimax_games or {}) | {"games": minimax_games.games}
    as_yaml = json.dumps(counts).replace('"', "")
    return f"To repeat that with no cpu_seconds, give the method {as_yaml}"


if __name__ == "__main__":
    # The preset's name is not in this stage's plan, since only its values change the result.
    preset = read_plan("publish").parameters["preset"]
    run_stage(f"train@{sys.argv[1]}", train, inputs=INPUTS / sys.argv[1], preset=preset)
