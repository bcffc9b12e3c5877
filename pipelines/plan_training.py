"""Stage: copy the stored games and the models that one method starts from.

The copies are the training's dependency. So DVC hashes and locks just what it reads, and nothing
can change that while it runs. This only copies, so it is no flow.
"""

import sys
from pathlib import Path

from inarow.data.inputs import collect_inputs
from inarow.game.rules import rules_of
from inarow.tracking.store import locate_model
from inarow_pipelines.runtime.outputs import dvc_repository
from inarow_pipelines.runtime.stage import INPUTS, READY, run_stage, stage_of


def plan_training(
    method: str, game: str, models: list[str], dataset: str | None, dataset_plan: str, folder: Path
) -> None:
    """`dataset_plan` is a hash of what makes the dataset, so that a change there reruns this."""
    stage = dataset and stage_of(dataset)
    if stage and not (READY / method / f"{stage}.json").exists():  # else DVC has just run it
        with dvc_repository() as repo:
            repo.reproduce(stage, single_item=True)
    collect_inputs(rules_of(game), models, dataset, locate_model, Path(), folder / INPUTS / method)


if __name__ == "__main__":
    run_stage(f"plan_training@{sys.argv[1]}", plan_training, method=sys.argv[1])
