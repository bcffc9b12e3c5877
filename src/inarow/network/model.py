"""A model is a folder: an ONNX graph to play, Keras weights to train on, and a JSON card."""

import hashlib
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from inarow.errors import InputError
from inarow.game.positions import Floats, Positions, to_boards
from inarow.game.rules import Rules, name_of
from inarow.network.inference import Session

CARD, GRAPH, WEIGHTS = "model.json", "model.onnx", "model.weights.h5"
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
        return self.files[GRAPH]


class Model:
    """A model loaded to play. This reads only JSON and ONNX, so it runs no code from the folder."""

    def __init__(self, folder: Path, rules: Rules) -> None:
        self.rules, self.card = rules, read_card(folder)
        if self.card.game != name_of(rules):
            raise InputError(f"the model in {folder} plays {self.card.game}, not {name_of(rules)}")
        self._session = Session(read_checked(folder, GRAPH))

    def evaluate(self, positions: Positions) -> tuple[Floats, Floats]:
        """Move logits and values, for the mover."""
        if len(positions) > BATCH:
            parts = map(self.evaluate, np.split(positions, range(BATCH, len(positions), BATCH)))
            logits, values = map(np.concatenate, zip(*parts, strict=True))
        else:
            logits, values = self._session.run(board=to_boards(self.rules, positions))
        if not (np.isfinite(logits).all() and np.isfinite(values).all()):
            raise InputError(f"the {self.card.method} model is broken: it answers NaN")
        return logits, values


def read_card(folder: Path) -> Card:
    try:
        return Card.model_validate_json((folder / CARD).read_bytes())
    except OSError as error:
        raise InputError(f"{folder} is not a model folder: {CARD}: {error.strerror}") from error
    except ValidationError as error:
        raise InputError(f"{folder / CARD} is damaged, or from a later inarow") from error


def read_checked(folder: Path, name: str) -> bytes:
    try:
        content = (folder / name).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {folder / name}: {error.strerror}") from error
    if hashlib.sha256(content).hexdigest() != read_card(folder).files.get(name):
        raise InputError(f"{folder / name} is truncated or altered: its hash is not in {CARD}")
    return content
