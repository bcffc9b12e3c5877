"""Reading params.yaml into the checked settings that will really be used."""

import difflib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, YAMLError

from inarow.settings.boards import scaled_to_board
from inarow.settings.schema import (
    LEARNING_RATES,
    MINIMAX,
    NO_PRESET,
    MinimaxGames,
    Settings,
    TrainingSettings,
)
from inarow.support.errors import InputError

PARAMS = Path("params.yaml")
# Where inarow's own params.yaml differs from the schema's defaults. A test holds the two equal.
SHIPPED: dict[str, Any] = {
    "methods": {
        "imitate_minimax": {"dataset": "minimax_games", "hindsight": 1.0},
        "versus_minimax": {"opponent": "minimax:depth=4"},
    },
    "minimax_games": {"sampled_moves": 0.0, "stop_chance": 0.0},
}

Params = dict[str, Any]
Key = tuple[str, ...]  # the path to one setting


def load_settings(
    file: Path = PARAMS, preset: str | None = None, tell: Callable[[str], object] = id
) -> Settings:
    """`preset` replaces the file's. `tell` hears of each value that is not the one written."""
    params = read_yaml(file)
    return settings_of(params | {"preset": preset} if preset else params, f"{file}: ", tell)


def settings_of(params: Params, where: str = "", tell: Callable[[str], object] = id) -> Settings:
    """A value that the user changed wins over the preset's, and is never scaled to the board."""
    params = dict(params)
    chosen = params.get("preset", NO_PRESET)
    presets: Params = params.pop("presets", None) or {}
    if not isinstance(presets, dict) or not all(isinstance(p, dict) for p in presets.values()):
        raise InputError(f"{where}presets must map each name to the settings that it changes")
    presets = {NO_PRESET: {}} | presets
    if chosen not in list(presets):
        raise InputError(f"{where}preset is {chosen!r}, but must be one of {', '.join(presets)}")
    # All presets are checked, so that a slip in one shows now and not when it is needed.
    written = _validate(params, where)
    for name, changes in presets.items():
        _validate(merged(params, changes), f"{where}presets.{name}.")
    if extra := set(presets[chosen].get("methods", {})) - set(written.methods):
        raise InputError(
            f"{where}presets.{chosen} has the method {min(extra)}, but DVC makes stages only for "
            f"those under `methods`: add `{min(extra)}: {{}}` there"
        )

    own = changed_by_user(params)
    for key, value in _leaves(presets[chosen]):
        if not (winner := _deciding_key(key, own)):
            params = merged(params, _nested(key, value))
        elif own[winner] != value:
            tell(
                f"{'.'.join(winner)} is {own[winner]}, as you set it. That wins over "
                f"presets.{chosen}.{'.'.join(key)}, which is {value}."
            )
    unscaled = _validate(params, where)
    scaled = scaled_to_board(unscaled, lambda *key: bool(_deciding_key(key, own)), tell)
    return _sharing_games(scaled)


def _sharing_games(settings: Settings) -> Settings:
    """Drops the changes to `minimax_games` that change nothing, so that equal sets are one."""
    usual, methods = settings.minimax_games.model_dump(), {}
    for name, training in settings.methods.items():
        changes = {k: v for k, v in (training.minimax_games or {}).items() if v != usual[k]}
        methods[name] = training.model_copy(update={MINIMAX: changes or None})
    return settings.model_copy(update={"methods": methods})


def changed_by_user(params: Params) -> dict[Key, Any]:
    """The values that differ from inarow's own, by which alone `-S` and edits can be told."""
    schema = Settings(methods={"any": TrainingSettings()}).model_dump(exclude={"methods"})
    defaults = dict(_leaves(merged(schema, SHIPPED)))
    return {key: value for key, value in _leaves(params) if defaults.get(key, ...) != value}


def _deciding_key(key: Key, own: dict[Key, Any]) -> Key | None:
    """The user's own setting that decides this one. A method has all that `training` has."""
    shared = ("training", *key[2:]) if key[0] == "methods" else key
    return next((candidate for candidate in (key, shared) if candidate in own), None)


def _leaves(params: Params, above: Key = ()) -> Iterator[tuple[Key, Any]]:
    for name, value in params.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*above, name))
        elif value is not None or above != ("methods",):  # a bare name is a method with no changes
            yield (*above, name), value


def _nested(key: Key, value: Any) -> Any:
    return {key[0]: _nested(key[1:], value)} if key else value


def read_yaml(file: Path) -> Params:
    try:
        # YAML 1.2, as DVC reads it: 1e-3 is a number.
        params = YAML(typ="safe", pure=True).load(file.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from error
    except YAMLError as error:
        raise InputError(f"{file} is not valid YAML: {error}") from error
    if not isinstance(params, dict):
        raise InputError(f"{file} must hold `key: value` lines")
    return params


def merged(base: Any, changes: Any) -> Any:
    if not isinstance(base, dict) or not isinstance(changes, dict):
        return changes
    return base | {key: merged(base.get(key), value) for key, value in changes.items()}


def with_whole_methods(params: dict[str, Any]) -> dict[str, Any]:
    """Fills each method in from `training`."""
    if not isinstance(methods := params.get("methods"), dict):
        return params
    shared = params.get("training", {})
    if isinstance(shared, dict) and shared.get("learning_rate") == LEARNING_RATES["muon"]:
        shared = _without_rate(shared)  # as shipped, so no choice of the user's
    whole = {name: inheriting(shared, own or {}) for name, own in methods.items()}
    return params | {"methods": whole}


def inheriting(base: Any, changes: Any) -> Any:
    """A method's settings with some changed. A learning rate suits only its own optimiser."""
    if isinstance(base, dict) and isinstance(changes, dict):
        optimizer = base.get("optimizer", "muon")
        base = base if changes.get("optimizer", optimizer) == optimizer else _without_rate(base)
    return merged(base, changes)


def _without_rate(settings: Params) -> Params:
    return {key: value for key, value in settings.items() if key != "learning_rate"}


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
        return [*Settings.model_fields, "presets"]
    if section[-1] == MINIMAX:
        return list(MinimaxGames.model_fields)
    model: Any = (
        TrainingSettings
        if section[0] == "methods"
        else Settings.model_fields[section[0]].annotation
    )
    return list(model.model_fields)
