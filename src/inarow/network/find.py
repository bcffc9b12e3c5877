"""From what a user calls a model to its folder."""

from collections.abc import Callable
from pathlib import Path

from inarow.game.rules import Rules, name_of
from inarow.support.errors import InputError
from inarow.support.project import bundled

CHAMPION = "champion"
PROMOTION_FILES = ".promotion"  # beside champion/, and not in git
# Entry points pass one that knows MLflow too.
FindModel = Callable[[Rules, str], Path]


def find_model(rules: Rules, source: str) -> Path:
    """The folder that `source` names: itself, or the nearest project's champion, or inarow's."""
    if source != CHAMPION:
        return Path(source).expanduser()
    here, board = Path.cwd(), name_of(rules)
    for project in (here, *here.parents):
        # A promotion that was killed between two renames leaves only the successor.
        for folder in (project / CHAMPION / board, successor_folder(project, board)):
            if folder.is_dir():
                return folder
    if (folder := bundled(CHAMPION) / board).is_dir():
        return folder
    raise InputError(f"{board} has no champion here: name a model, as in net:model=FOLDER")


def successor_folder(project: Path, board: str) -> Path:
    """Where a promoted model waits, whole, for the old champion to be moved away."""
    return project / PROMOTION_FILES / "successor" / board
