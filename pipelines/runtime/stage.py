"""Running a flow as a DVC stage, so that what DVC records under a hash is what that hash made.

A stage depends on its plan: the flow's parameters, and hashes of all else that it reads. It runs
only if those hashes still hold, works in a resume folder, and then delivers its outputs.
"""

import gc
import os
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from inarow.data.inputs import input_files
from inarow.data.runs import dataset_folder
from inarow.game.rules import rules_of
from inarow.network.model import read_card
from inarow.support.code import fingerprint, library_versions, source_files
from inarow.support.errors import InputError, run_command
from inarow.support.files import hash_of_files, key_of
from inarow.support.processes import end_with
from inarow.tracking.store import locate_model
from inarow_pipelines import STARTED
from inarow_pipelines.runtime.outputs import resume_folder
from inarow_pipelines.runtime.server import command_label

PLANS, READY, INPUTS = Path(".plan/stages"), Path(".plan/ready"), Path(".plan/inputs")
CHANGED = "changed after the stage `plan` ran, so nothing was stored: run `dvc repro` again"


class Plan(BaseModel):
    parameters: dict[str, Any]
    code: dict[str, str]  # for each module or plug-in, a hash of it and all that it imports
    libraries: dict[str, str]  # the versions of Python, and of what that code imports
    models: dict[str, str]  # the hashes of the models that the parameters name
    files: dict[str, str]  # and of the user's files of games

    def write(self, stage: str) -> None:
        PLANS.mkdir(parents=True, exist_ok=True)
        (PLANS / f"{stage}.json").write_text(self.model_dump_json(indent=2), encoding="utf-8")


def make_plan(
    parameters: dict[str, Any],
    code: Iterable[str],
    models: Iterable[str] = (),
    files: Iterable[str] = (),
) -> Plan:
    code = list(code)
    return Plan(
        parameters=parameters,
        code={name: fingerprint(name) for name in code},
        libraries=library_versions(code),
        models={name: _hash_of_model(parameters["game"], name) for name in models},
        files={name: hash_of_files(*input_files(name)) for name in files},
    )


def read_plan(stage: str) -> Plan:
    try:
        return Plan.model_validate_json((PLANS / f"{stage}.json").read_bytes())
    except FileNotFoundError as error:
        raise InputError(f"{stage} has no plan: run `dvc repro {stage}`") from error


def stage_of(dataset: str) -> str:
    """The stage that makes a dataset, after which its folder in data/ is named."""
    return dataset_folder(dataset).parts[1]


def run_stage(stage: str, flow: Callable[..., object], **more: Any) -> None:
    """Calls the flow with its planned parameters, and the `folder` to write its outputs below."""

    def run() -> None:
        end_with(command_label())
        plan = read_plan(stage)
        _pin_code(plan)
        _check_inputs(plan)
        with resume_folder(stage) as folder:
            flow(**plan.parameters, **more, folder=folder)
            _check_inputs(plan)

    run_command(run)
    gc.freeze()  # spares the exit its last sweeps


def _pin_code(plan: Plan) -> None:
    """Once a module is loaded, its file may change. So each is checked now, and as it loads."""
    files = {module: file for name in plan.code for module, file in source_files(name).items()}

    class Watcher:
        @staticmethod
        def find_spec(module: str, *_: Any) -> None:
            if module in files:
                _check_untouched([files[module]])

    sys.meta_path.insert(0, Watcher)
    now = make_plan(plan.parameters, plan.code)
    if (now.code, now.libraries) != (plan.code, plan.libraries):
        raise InputError(f"the code or a library {CHANGED}")
    _check_untouched(files.values())


def _check_inputs(plan: Plan) -> None:
    now = make_plan(plan.parameters, (), plan.models, plan.files)
    for name, digest in (now.models | now.files).items():
        if digest != (plan.models | plan.files)[name]:
            raise InputError(f"{name} {CHANGED}")
    _check_untouched(file for name in plan.files for file in input_files(name))


def _check_untouched(files: Iterable[Path]) -> None:
    """A hash cannot tell of an edit that was undone."""
    for file in files:
        if STARTED < file.stat().st_mtime <= time.time():
            raise InputError(f"{os.path.relpath(file)} {CHANGED}")


def _hash_of_model(game: str, name: str) -> str:
    card = read_card(locate_model(rules_of(game), name))  # which has the hashes of its files
    return key_of(card.model_dump(mode="json"))
