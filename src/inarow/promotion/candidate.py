"""A model that is not trusted yet: copying it, loading it and refereeing its play."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inarow.game.positions import Floats, Positions, Seeds, legal_moves
from inarow.game.rules import Rules
from inarow.network.model import CARD, GRAPH, WEIGHTS, Model, read_checked, require_network
from inarow.players.base import Choices, Player
from inarow.players.net import net_player
from inarow.promotion.graph_check import check_graph
from inarow.support.errors import InputError

MODEL_FILES = (CARD, GRAPH, WEIGHTS)
MOST_FILE_BYTES = 100_000_000  # GitHub takes no larger file


def check_file(name: str, is_plain: bool, size: int) -> None:
    if not is_plain:
        raise InputError(f"{name} must be a plain file, not a link, folder or device")
    if size > MOST_FILE_BYTES:
        raise InputError(f"{name} is larger than the limit of {MOST_FILE_BYTES:,} bytes")


def read_model_files(folder: Path) -> dict[str, bytes]:
    """The gate tests and installs these bytes, whatever happens to the folder meanwhile."""
    for file in (folder / name for name in MODEL_FILES):
        try:
            size = file.lstat().st_size
        except OSError as error:
            if file.name != CARD and (folder / CARD).is_file():
                require_network(folder)
            problem = f"{file.name}: {error.strerror}"
            raise InputError(f"{folder} is not a model folder: {problem}") from error
        check_file(str(file), file.is_file() and not file.is_symlink(), size)
    checked = {name: read_checked(folder, name) for name in (GRAPH, WEIGHTS)}
    return checked | {CARD: (folder / CARD).read_bytes()}


class Candidate(Model):
    """Whatever goes wrong inside its graph is the model's fault, and so bad input."""

    def __init__(self, folder: Path, rules: Rules) -> None:
        read_checked(folder, WEIGHTS)
        graph = read_checked(folder, GRAPH)
        try:
            check_graph(rules, graph)
            super().__init__(folder, rules)
        except Exception as error:  # ONNX Runtime's errors have no narrower base
            raise InputError(f"the candidate's {GRAPH} is refused: {error}") from error

    def evaluate(self, positions: Positions) -> tuple[Floats, Floats]:
        try:
            logits, values = super().evaluate(positions)
        except Exception as error:
            raise InputError(f"the candidate's {GRAPH} fails to run: {error}") from error
        if np.abs(values).max() > 1.001:
            raise InputError("the candidate is broken: its values are not between -1 and 1")
        return logits, values

    def player(self, sims: int) -> Player:
        return _Refereed(self.rules, net_player(self, sims))


@dataclass(frozen=True)
class _Refereed:
    """The arena takes it on trust that moves are legal."""

    rules: Rules
    player: Player

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        choices = self.player.choose(positions, seeds)
        if not legal_moves(self.rules, positions)[np.arange(len(positions)), choices.moves].all():
            raise InputError("the candidate is broken: it played an illegal move")
        return choices
