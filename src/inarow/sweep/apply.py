"""Writing a method's new settings into params.yaml, with its comments and layout kept."""

import io
import json
import shutil
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from inarow.settings.params import load_settings
from inarow.settings.schema import NO_PRESET
from inarow.support.errors import InputError
from inarow.support.files import drafting
from inarow.sweep.space import MINIMAX, Changes, Setup


def apply_changes(file: Path, method: str, changes: Changes) -> None:
    """They go under the method, and into the preset if one is on and they take effect there.

    The file is replaced only if it then means just that change, whatever YAML's anchors share.
    """
    before = load_settings(file)
    current = Setup(before.methods[method], before.minimax_games)
    wanted = current.changed(changes)
    sections = {"methods": before.methods | {method: wanted.training}}
    expected = before.model_copy(update=sections | {"minimax_games": wanted.minimax_games})
    changes = {key: value for key, value in changes.items() if value != current.values().get(key)}
    roots = [[]] if before.preset == NO_PRESET else [["presets", before.preset], []]
    with drafting(file.resolve()) as draft:  # through a link, which stays
        for root in roots:
            draft.write_text(_edited(file, root, method, changes), encoding="utf-8")
            if load_settings(draft) == expected:
                return shutil.copymode(file, draft)
        raise InputError(f"cannot edit {file} safely: set {changes} for {method} yourself")


def _edited(file: Path, root: list[str], method: str, changes: Changes) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    params = yaml.load(file.read_text(encoding="utf-8-sig"))
    for key, value in changes.items():
        section = params
        for name in (
            *root,
            *(["minimax_games"] if key.startswith(MINIMAX) else ["methods", method]),
        ):
            section = _own_section(section, name)
        on_one_line = yaml.load(json.dumps(value)) if isinstance(value, list) else value
        section[key.removeprefix(MINIMAX)] = on_one_line
    yaml.dump(params, text)
    return text.getvalue()


def _own_section(above: Any, name: str) -> Any:
    """One that an anchor shares gets a mapping of its own, with the shared one merged in."""
    section = above.get(name)
    is_inherited = isinstance(above, CommentedMap) and name not in dict(above.non_merged_items())
    if section is None:
        above[name] = CommentedMap()
    elif is_inherited or section.anchor.value:
        above[name] = CommentedMap()
        above[name].add_yaml_merge([section])
    return above[name]
