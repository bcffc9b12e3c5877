"""Reading params.yaml into checked settings."""

import difflib
import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, YAMLError

from inarow.settings.schema import Settings, TrainingSettings
from inarow.support.errors import InputError, redact

PARAMS = Path("params.yaml")
NO_PRESET = "default"


def load_settings(file: Path = PARAMS) -> Settings:
    params = read_yaml(file)
    chosen, presets = params.pop("preset", NO_PRESET), params.pop("presets", None) or {}
    if not isinstance(presets, dict) or not all(isinstance(p, dict) for p in presets.values()):
        raise InputError(f"{file}: presets must map each name to the settings that it changes")
    if chosen not in [NO_PRESET, *presets]:
        names = ", ".join([NO_PRESET, *presets])
        raise InputError(f"{file}: preset is {chosen!r}, but must be one of {names}")
    # All presets are checked, so that a slip in one shows now and not when it is needed.
    settings = {NO_PRESET: _validate(params, f"{file}: ")}
    for name, changes in presets.items():
        settings[name] = _validate(merged(params, changes), f"{file}: presets.{name}.")
    return settings[chosen]


def read_yaml(file: Path) -> dict[str, Any]:
    try:
        # YAML 1.2, as DVC reads it: 1e-3 is a number.
        params = YAML(typ="safe", pure=True).load(content := file.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from error
    except YAMLError as error:
        raise InputError(f"{file} is not valid YAML: {error}") from error
    if not isinstance(params, dict):
        raise InputError(f"{file} must hold `key: value` lines")
    _refuse_credentials(file, content.decode(errors="replace"))
    return params


def _refuse_credentials(file: Path, text: str) -> None:
    """Settings go on into git, DVC's cache, models, reports and MLflow."""
    for number, line in enumerate(text.splitlines(), 1):
        if redact(setting := re.sub(r"(^|\s)#.*", "", line)) != setting:
            raise InputError(
                f"{file}, line {number} has a URL with credentials: give them in the environment, "
                "as in MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD"
            )


def merged(base: Any, changes: Any) -> Any:
    if not isinstance(base, dict) or not isinstance(changes, dict):
        return changes
    return base | {key: merged(base.get(key), value) for key, value in changes.items()}


def with_whole_methods(params: dict[str, Any]) -> dict[str, Any]:
    """Fills each method in from `training`."""
    if not isinstance(methods := params.get("methods"), dict):
        return params
    shared = params.get("training", {})
    return params | {"methods": {name: merged(shared, own or {}) for name, own in methods.items()}}


def did_you_mean(key: str, known: list[str]) -> str:
    return "".join(f": did you mean {close}?" for close in difflib.get_close_matches(key, known, 1))


def _validate(params: dict[str, Any], where: str) -> Settings:
    try:
        return Settings.model_validate(with_whole_methods(params))
    except ValidationError as error:
        raise InputError(where + describe_problem(error.errors()[0])) from error


def describe_problem(problem: ErrorDetails) -> str:
    *section, key = (str(part) for part in problem["loc"] if part != "[key]")
    path = ".".join([*section, key])
    if problem["type"] == "extra_forbidden":
        return f"{path} is not a setting{did_you_mean(key, _keys_of(section))}"
    if problem["type"] == "missing":
        return f"{path} is missing"
    if problem["type"] == "value_error":
        return f"{path}: {problem['ctx']['error']}"
    return f"{path} is {problem['input']!r}: {problem['msg'].lower()}"


def _keys_of(section: list[str]) -> list[str]:
    if not section:
        return [*Settings.model_fields, "preset", "presets"]
    model: Any = (
        TrainingSettings
        if section[0] == "methods"
        else Settings.model_fields[section[0]].annotation
    )
    return list(model.model_fields)
