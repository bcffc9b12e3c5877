"""Checks params.yaml, and writes down for each stage the settings, code and inputs that it uses.

A stage depends on its plan, so it runs again just when one of those changes. Training is planned
in a second step, once the games that some methods learn from exist. Both steps only keep books and
run on every `dvc repro`, so they are no flows: starting Prefect would take ten times as long.
"""

import sys
from pathlib import Path
from typing import Any

from inarow import report
from inarow.data.inputs import (
    code_of_players,
    models_of_players,
    named_code,
    named_models,
    own_games_hash,
)
from inarow.data.runs import MODELS, RUNS, dataset_folder
from inarow.game.rules import rules_of
from inarow.network.model import Model
from inarow.settings.boards import check_board_limits
from inarow.settings.params import load_settings
from inarow.settings.schema import Settings, TrainingSettings
from inarow.support.code import fingerprint
from inarow.support.errors import InputError, run_command
from inarow.support.files import hash_of_files
from inarow.tracking.store import locate_model
from inarow_pipelines.plans import Plan, write_plan


def plan_stages(settings: Settings) -> None:
    check_board_limits(settings)
    for name, training in settings.methods.items():
        _inputs_of(settings, name, training)
    opponents = _hash_models(
        settings, "evaluation.opponents", models_of_players(settings.evaluation.opponents)
    )
    opponents |= code_of_players(settings.evaluation.opponents)
    files = {training.own_games for training in settings.methods.values() if training.own_games}
    _write(settings, "own_games", {}, inputs={f: own_games_hash(f) for f in sorted(files)})
    evaluation = {"methods": list(settings.methods), **settings.evaluation.model_dump()}
    _write(settings, "minimax_games", settings.minimax_games.model_dump())
    _write(settings, "exam", settings.exam.model_dump())
    _write(settings, "evaluate", evaluation, seeds=settings.seeds, inputs=opponents)
    templates = sorted(Path(report.__file__).parent.glob("page.*"))
    pages = {file.name: hash_of_files(file) for file in templates}
    _write(settings, "report", {}, inputs=pages)


def plan_training(settings: Settings) -> None:
    for name, training in settings.methods.items():
        inputs = _inputs_of(settings, name, training)
        if training.dataset:
            files = sorted(dataset_folder(training.dataset).iterdir())
            inputs[training.dataset] = hash_of_files(*files)
        _write(settings, "train", training.model_dump(), name, seeds=settings.seeds, inputs=inputs)


def _write(settings: Settings, stage: str, values: dict, method: str = "", **more: Any) -> None:
    code = fingerprint(f"inarow_pipelines.{stage}")
    write_plan(stage, method, Plan(game=settings.game, code=code, settings=values, **more))


def _inputs_of(settings: Settings, name: str, training: TrainingSettings) -> dict[str, str]:
    return _hash_models(settings, f"methods.{name}", named_models(training)) | named_code(training)


def _hash_models(settings: Settings, key: str, sources: list[str]) -> dict[str, str]:
    hashes, rules = {}, rules_of(settings.game)
    for source in sources:
        try:
            folder = locate_model(rules, source)
            if any(folder.resolve().is_relative_to(Path(out).resolve()) for out in (MODELS, RUNS)):
                raise InputError(f"the pipeline overwrites {source}, so name a copy of it")
            hashes[source] = Model(folder, rules).card.sha256
        except InputError as error:
            raise InputError(f"params.yaml: {key}: {error}") from error
    return hashes


def plan(step: str) -> None:
    settings = load_settings(tell=print)
    {"stages": plan_stages, "training": plan_training}[step](settings)


if __name__ == "__main__":
    run_command(lambda: plan(sys.argv[1]))
