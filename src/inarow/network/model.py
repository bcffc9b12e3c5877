"""A model is a folder: an ONNX graph to play, Keras weights to train on, and a JSON card.

The models of the published experiments have a table in place of the graph, which study/ reads.
"""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from pydantic import BaseModel, ValidationError

from inarow.game.positions import Floats, Positions
from inarow.game.rules import Rules, name_of
from inarow.network.compiled import CompiledNetwork
from inarow.network.dense import dense_network
from inarow.network.session import BoardNetwork
from inarow.network.windows import window_network
from inarow.search.puct import Evaluate, Rounds
from inarow.support.errors import InputError
from inarow.support.files import hash_of_files, write_whole
from inarow.support.project import bundled

CARD, GRAPH, WEIGHTS = "model.json", "model.onnx", "model.weights.h5"
TABLE = "table.npy"
BATCH = 512
CHAMPION = "champion"
PROMOTION_FILES = ".promotion"  # beside champion/, and not in git
# Entry points pass one that knows MLflow too.
FindModel = Callable[[Rules, str], Path]

# Imported by name, so that they are in no code hash but that of a method or model that uses them.
STUDY_LEARNERS, STUDY_PLAYOUTS = "inarow.study.learners", "inarow.study.noisy"
STUDY_LINES, STUDY_TABLES = "inarow.study.lines", "inarow.study.tables"


class Parent(BaseModel):
    """The model that training started from."""

    source: str
    sha256: str


class Card(BaseModel):
    """Holds no times or run ids: the same settings give the same bytes."""

    format: Literal[1] = 1
    game: str
    features: int  # the version of the features that the Keras weights expect
    method: str
    seed: int
    generation: int
    games: int
    games_sha256: str  # of the games learnt from so far
    parent: Parent | None
    settings: dict[str, Any]
    files: dict[str, str] = {}  # each file's SHA-256

    @property
    def sha256(self) -> str:
        """What identifies the model as a player."""
        return self.files[TABLE if TABLE in self.files else GRAPH]

    @property
    def is_windows(self) -> bool:
        return self.settings.get("network") == "windows"


class _Method(Protocol):
    learner: Any
    playouts: int


def study_modules(user: Card | _Method) -> list[str]:
    """The modules outside the core that a model needs to play, or a method's settings to train."""
    if isinstance(user, Card):
        is_lines = str(user.settings.get("learner")).startswith("line_")
        return [STUDY_LINES if is_lines else STUDY_TABLES] if TABLE in user.files else []
    needs = {STUDY_LEARNERS: user.learner != "network", STUDY_PLAYOUTS: user.playouts > 0}
    return [module for module, is_needed in needs.items() if is_needed]


class TableModel(NamedTuple):
    """What a study module's `load_table` makes of a model's table."""

    evaluate: Evaluate
    player: Callable[[int], Any]  # from the simulations to a player, with its own kind of search


class Model:
    """A model loaded to play. This reads only data, so it runs no code from the folder."""

    def __init__(self, folder: Path, rules: Rules) -> None:
        self.rules, self.card = rules, read_card(folder)
        if self.card.game != name_of(rules):
            raise InputError(f"the model in {folder} plays {self.card.game}, not {name_of(rules)}")
        self.table: TableModel | None = None
        self.rounds: Rounds | None = None
        if modules := study_modules(self.card):
            learner, content = self.card.settings.get("learner"), read_checked(folder, TABLE)
            self.table = table = import_module(modules[0]).load_table(rules, learner, content)
            self._evaluate: Evaluate = table.evaluate
            return
        graph = read_checked(folder, GRAPH)
        if network := _compiled(rules, self.card.is_windows, graph):
            self._evaluate, self.rounds = network, network.rounds
        else:
            self._evaluate = BoardNetwork(rules, graph).evaluate

    def evaluate(self, positions: Positions) -> tuple[Floats, Floats]:
        """Move logits and values, for the mover."""
        if len(positions) > BATCH:
            parts = map(self.evaluate, np.split(positions, range(BATCH, len(positions), BATCH)))
            logits, values = map(np.concatenate, zip(*parts, strict=True))
        else:
            logits, values = self._evaluate(positions)
        if not (np.isfinite(logits).all() and np.isfinite(values).all()):
            raise InputError(f"the {self.card.method} model is broken: it answers NaN")
        return logits, values


@lru_cache(maxsize=2)  # a caller who names the same models for every move loads them once
def _compiled(rules: Rules, is_windows: bool, content: bytes) -> CompiledNetwork | None:
    from inarow.network import graph, window_graph  # late, as they need onnx

    reader, make = (window_graph, window_network) if is_windows else (graph, dense_network)
    weights = reader.weights_in(rules, content)
    return make(rules, weights) if weights else None


def write_card(card: Card, folder: Path, names: list[str]) -> None:
    """Call it last, with the names of the model's other files."""
    files = {name: hash_of_files(folder / name) for name in names}
    text = card.model_copy(update={"files": files}).model_dump_json(indent=2)
    write_whole(folder / CARD, text.encode())


def read_card(folder: Path) -> Card:
    try:
        return Card.model_validate_json((folder / CARD).read_bytes())
    except OSError as error:
        raise InputError(f"{folder} is not a model folder: {CARD}: {error.strerror}") from error
    except ValidationError as error:
        raise InputError(f"{folder / CARD} is damaged, or from a later inarow") from error


def require_network(folder: Path) -> None:
    if TABLE in read_card(folder).files:
        raise InputError(f"the model in {folder} is a table, and this takes only a network")


def read_checked(folder: Path, name: str) -> bytes:
    try:
        content = (folder / name).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {folder / name}: {error.strerror}") from error
    if hashlib.sha256(content).hexdigest() != read_card(folder).files.get(name):
        raise InputError(f"{folder / name} is truncated or altered: its hash is not in {CARD}")
    return content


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
