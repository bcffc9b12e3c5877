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
from inarow.settings.schema import NO_PRESET, Settings
from inarow.support.errors import InputError
from inarow.support.files import drafting
from inarow.sweep.space import MINIMAX, Changes, Setup, setup_of


def apply_changes(file: Path, method: str, changes: Changes) -> None:
    """They go under the method, and into the preset if one is on and they take effect there.

    Changes to minimax's games go under the method too, unless it alone learns from the usual set.

    The file is replaced only if it then means just that change, so what YAML's
    anchors share is written out where it must be.
    """
    before = load_settings(file)
    current, (setups, rest) = setup_of(before, method), _meaning(before)
    expected = setups | {method: _effect(current.changed(changes))}, rest
    learners = [name for name in before.methods if setup_of(before, name).imitates_minimax]
    is_alone = learners == [method] and not before.methods[method].minimax_games
    games_path = ["minimax_games"] if is_alone else ["methods", method, "minimax_games"]
    changes = {key: value for key, value in changes.items() if value != current.values().get(key)}
    roots = [[]] if before.preset == NO_PRESET else [["presets", before.preset], []]
    with drafting(file.resolve()) as draft:  # through a link, which stays
        for root, unshare in product(roots, (False, True)):
            paths = [*root, "methods", method], [*root, *games_path]
            draft.write_text(_edited(file, *paths, changes, unshare), encoding="utf-8")
            if _meaning(load_settings(draft)) == expected:
                return shutil.copymode(file, draft)
        raise InputError(f"cannot edit {file} safely: set {changes} for {method} yourself")


def _meaning(settings: Settings) -> tuple[dict[str, Any], dict[str, Any]]:
    """Each method's settings, and all others."""
    setups = {name: _effect(setup_of(settings, name)) for name in settings.methods}
    return setups, settings.model_dump(exclude={"methods", "minimax_games"})


def _effect(setup: Setup) -> Any:
    return setup if setup.imitates_minimax else setup.training


def _edited(
    file: Path, path: list[str], games_path: list[str], changes: Changes, unshare: bool
) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    params = yaml.load(file.read_text(encoding="utf-8-sig"))
    params = _without_aliases(params, set()) if unshare else params
    for key, value in changes.items():
        section = params
        for name in games_path if key.startswith(MINIMAX) else path:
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
