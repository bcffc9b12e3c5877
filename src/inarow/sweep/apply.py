"""Writing a method's new settings into params.yaml, with its comments and layout kept."""

import io
import json
import shutil
from itertools import product
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import Comment, CommentedMap

from inarow.settings.params import load_settings
from inarow.settings.schema import NO_PRESET
from inarow.support.errors import InputError
from inarow.support.files import drafting
from inarow.sweep.space import MINIMAX, Changes, Setup


def apply_changes(file: Path, method: str, changes: Changes) -> None:
    """They go under the method, and into the preset if one is on and they take effect there.

    The file is replaced only if it then means just that change, so what YAML's
    anchors share is written out where it must be.
    """
    before = load_settings(file)
    current = Setup(before.methods[method], before.minimax_games)
    wanted = current.changed(changes)
    sections = {"methods": before.methods | {method: wanted.training}}
    expected = before.model_copy(update=sections | {"minimax_games": wanted.minimax_games})
    changes = {key: value for key, value in changes.items() if value != current.values().get(key)}
    roots = [[]] if before.preset == NO_PRESET else [["presets", before.preset], []]
    with drafting(file.resolve()) as draft:  # through a link, which stays
        for root, unshare in product(roots, (False, True)):
            draft.write_text(_edited(file, root, method, changes, unshare), encoding="utf-8")
            if load_settings(draft) == expected:
                return shutil.copymode(file, draft)
        raise InputError(f"cannot edit {file} safely: set {changes} for {method} yourself")


def _edited(file: Path, root: list[str], method: str, changes: Changes, unshare: bool) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    params = yaml.load(file.read_text(encoding="utf-8-sig"))
    params = _without_aliases(params, set()) if unshare else params
    for key, value in changes.items():
        section = params
        for name in (
            *root,
            *(["minimax_games"] if key.startswith(MINIMAX) else ["methods", method]),
        ):
            if section.get(name) is None:
                section[name] = {}
            section = section[name]
        on_one_line = yaml.load(json.dumps(value)) if isinstance(value, list) else value
        section[key.removeprefix(MINIMAX)] = on_one_line
    yaml.dump(params, text)
    return text.getvalue()


def _without_aliases(node: Any, seen: set[int]) -> Any:
    """Writes out each mapping that an anchor shares. Its comments stay where it first stood."""
    if not isinstance(node, CommentedMap):
        return node
    plain = CommentedMap((key, _without_aliases(value, seen)) for key, value in node.items())
    if node.fa.flow_style():
        plain.fa.set_flow_style()
    if id(node) not in seen:
        seen.add(id(node))
        setattr(plain, Comment.attrib, node.ca)
    return plain
