"""A plan is all that a stage may know of params.yaml."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import BaseModel


class Plan(BaseModel):
    game: str
    release: str = version("inarow")  # so that an upgrade runs every stage again
    code: str  # a hash of the source files that the stage imports
    settings: dict[str, Any]
    seeds: list[int] = []
    inputs: dict[str, str] = {}  # hashes of the models and datasets that the settings name


def write_plan(stage: str, method: str, plan: Plan) -> None:
    file = _file(stage, method)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(plan.model_dump_json(indent=2))


def read_plan(stage: str, method: str = "") -> Plan:
    return Plan.model_validate_json(_file(stage, method).read_bytes())


def _file(stage: str, method: str) -> Path:
    return Path(f".plan/training/{method}.json" if method else f".plan/stages/{stage}.json")
