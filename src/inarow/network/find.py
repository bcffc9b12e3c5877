"""From what a user calls a model to its folder."""

from collections.abc import Callable
from pathlib import Path

from inarow.bundle import bundled
from inarow.errors import InputError
from inarow.game.rules import Rules, name_of

CHAMPION = "champion"
# Entry points pass one that knows MLflow too.
FindModel = Callable[[Rules, str], Path]


def find_model(rules: Rules, source: str) -> Path:
    """The folder that `source` names: itself, or the nearest project's champion."""
    if source != CHAMPION:
        return Path(source).expanduser()
    here = Path.cwd()
    for champions in (*(folder / CHAMPION for folder in (here, *here.parents)), bundled(CHAMPION)):
        if (folder := champions / name_of(rules)).is_dir():
            return folder
    raise InputError(f"{name_of(rules)} has no champion here: name a model, as in net:model=FOLDER")
