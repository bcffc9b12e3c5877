"""A model is a folder: an ONNX graph to play, Keras weights to train on, and a JSON card.

A table of outcomes takes the place of the first two in a model that is no network, and a line
network has a table of its answers in place of the graph.
"""

import hashlib
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from inarow.game.positions import Floats, Positions
from inarow.game.rules import Rules, name_of
from inarow.network.inference import BoardNetwork
from inarow.network.line_table import LINE_LEARNERS, unpack_lines
from inarow.network.table import PATTERN_TABLE, evaluate_table, unpack
from inarow.search.guided import Evaluate
from inarow.search.line_search import LineScorer, evaluate_lines
from inarow.search.outcomes import Table, table_of
from inarow.support.errors import InputError
from inarow.support.files import hash_of_files

CARD, GRAPH, WEIGHTS = "model.json", "model.onnx", "model.weights.h5"
TABLE = "table.npy"
BATCH = 512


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


class Model:
    """A model loaded to play. This reads only data, so it runs no code from the folder."""

    def __init__(self, folder: Path, rules: Rules) -> None:
        self.rules, self.card = rules, read_card(folder)
        if self.card.game != name_of(rules):
            raise InputError(f"the model in {folder} plays {self.card.game}, not {name_of(rules)}")
        self.table: Table | None = None
        self.lines: LineScorer | None = None
        learner = str(self.card.settings.get("learner"))
        if learner.startswith(LINE_LEARNERS):
            self.lines = unpack_lines(rules, learner, read_checked(folder, TABLE))
            self._evaluate: Evaluate = partial(evaluate_lines, rules, self.lines)
        elif TABLE in self.card.files:
            by_pattern = learner == PATTERN_TABLE
            self.table = table_of(rules, by_pattern, unpack(read_checked(folder, TABLE)))
            self._evaluate = partial(evaluate_table, rules, self.table)
        else:
            self._evaluate = BoardNetwork(rules, read_checked(folder, GRAPH)).evaluate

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


def write_card(card: Card, folder: Path, names: list[str]) -> None:
    """Call it last, with the names of the model's other files."""
    files = {name: hash_of_files(folder / name) for name in names}
    (folder / CARD).write_text(card.model_copy(update={"files": files}).model_dump_json(indent=2))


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
