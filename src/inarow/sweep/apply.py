"""Writing a method's new settings into params.yaml, with its comments and layout kept."""

import json
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from inarow.settings.params import load_settings
from inarow.settings.schema import NO_PRESET
from inarow.support.errors import InputError
from inarow.support.files import drafting
from inarow.sweep.space import MINIMAX, Changes, Setup


def apply_changes(file: Path, method: str, changes: Changes) -> None:
    """They go under the method, so others stay as they are, and into the preset if one is on."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    before = _setup(file, method)
    params = yaml.load(file.read_text(encoding="utf-8-sig"))
    preset = params.get("preset", NO_PRESET)
    root = params if preset == NO_PRESET else params["presets"][preset]
    for key, value in changes.items():
        if value != before.values()[key]:
            path = ["minimax_games"] if key.startswith(MINIMAX) else ["methods", method]
            _section(root, path)[key.removeprefix(MINIMAX)] = _on_one_line(yaml, value)
    with drafting(file) as draft:
        yaml.dump(params, draft)
        if _setup(draft, method) != before.changed(changes):
            raise InputError(f"cannot edit {file} safely: set {changes} for {method} yourself")


def _setup(file: Path, method: str) -> Setup:
    settings = load_settings(file)
    return Setup(settings.methods[method], settings.minimax_games)


def _section(mapping: Any, path: list[str]) -> Any:
    for key in path:
        if mapping.get(key) is None:
            mapping[key] = {}
        mapping = mapping[key]
    return mapping


def _on_one_line(yaml: YAML, value: Any) -> Any:
    return yaml.load(json.dumps(value)) if isinstance(value, list) else value
