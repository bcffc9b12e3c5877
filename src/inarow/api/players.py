"""From whatever a user gives as a player, a model or a board's name to inarow's own objects."""

import os
import sys
from collections.abc import Callable, Iterable
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from inarow.game.board import Board
from inarow.game.positions import Floats, Positions, Seeds
from inarow.game.rules import Rules, name_of, rules_of
from inarow.network import model as stored
from inarow.network.imported import import_graph, is_onnx
from inarow.network.model import CHAMPION
from inarow.players.base import Choices, Player
from inarow.players.factory import make_player
from inarow.players.net import net_player
from inarow.players.own import OwnPlayer
from inarow.players.registry import KINDS, SIMS, parse_player
from inarow.support.errors import InputError
from inarow.support.files import scratch_folder, write_whole
from inarow.tracking.store import locate_model

DEFAULT_GAME = "connect4"

# A name, a model's path, a `Player` such as a `Model`, a function, or a Keras model.
type AnyPlayer = str | os.PathLike[str] | Player | Callable[..., Any]


class Model:
    """A trained network as a player, which searches `sims` positions a move, or none with 0.

    `source` is `champion`, a model folder, an MLflow URI, an ONNX file or a Keras model.
    """

    folder: Path

    def __init__(
        self, source: AnyPlayer = CHAMPION, game: str | None = None, sims: int = SIMS
    ) -> None:
        if isinstance(source, Model):
            source = source.folder
        if isinstance(source, str | os.PathLike):
            self.rules = rules_for(game_of_model(os.fspath(source)) if game is None else game)
            self.folder = locate_model(self.rules, os.fspath(source)).absolute()
        elif _is_keras(source):
            self.rules = rules_for(game)
            self.folder = _import_keras(self.rules, source)
        else:
            raise InputError(f"a model is a path, a URI or a Keras model, not {source!r}")
        self._network = stored.Model(self.folder, self.rules)
        self.game, self.card = name_of(self.rules), self._network.card
        self.sims = whole_number("sims", sims)
        self._player = net_player(self._network, self.sims)

    def __repr__(self) -> str:
        return f"<Model of {self.game}: {self.card.method}, {self.card.games:,} games>"

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        return self._player.choose(positions, seeds)

    def predict(self, boards: Board | Iterable[Board]) -> tuple[Floats, Floats]:
        """The network's own logits (n, moves) and values (n,), for the side to move."""
        batch = one_or_many("boards", boards, Board)
        rules_for(self.game, *batch)
        positions = [Board(game=self.rules).position[:0], *(board.position for board in batch)]
        return self._network.evaluate(np.concatenate(positions))

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Writes a model folder. It replaces a model there, but no other files."""
        out = path_of("folder", folder)
        if stored.read_card(self.folder) != self.card:
            raise InputError(f"another model has taken this one's place in {self.folder}")
        files = {name: stored.read_checked(self.folder, name) for name in self.card.files}
        files[stored.CARD] = (self.folder / stored.CARD).read_bytes()
        try:
            there = {file.name for file in out.iterdir()} if out.exists() else set()
            if there and (stored.CARD not in there or there - set(files)):
                raise InputError(f"{out} holds other files: name a new or an empty folder")
            for name, content in files.items():
                write_whole(out / name, content)
        except OSError as error:
            raise InputError(f"cannot save to {out}: {error.strerror}") from error
        return out


def as_player(rules: Rules, player: AnyPlayer) -> Player:
    if _is_path(player) or _is_keras(player):
        return Model(player, name_of(rules))
    if isinstance(player, str):
        return make_player(rules, player, locate_model)
    if hasattr(player, "choose") and not isinstance(player, type):
        if (made_for := getattr(player, "rules", rules)) != rules:
            raise InputError(f"the player plays {name_of(made_for)}, not {name_of(rules)}")
        return player  # type: ignore[return-value]
    if callable(player):
        return OwnPlayer(rules, player)
    raise InputError(f"a player is a name, a model or a function, not {player!r}")


def rules_for(game: str | None, *things: object) -> Rules:
    """Of `game`, or else of the boards and models among the things, or else Connect Four."""
    if not isinstance(game, str | None):
        raise InputError(f"game must be a name, such as '9x7k4', not {game!r}")
    rules = rules_of((game_of(*things) or DEFAULT_GAME) if game is None else game)
    for thing in things:
        if isinstance(thing, Board) and thing.rules != rules:
            raise InputError(f"{thing!r} is no board of {name_of(rules)}")
    return rules


def game_of(*things: object) -> str | None:
    """The game of the first board, model or player that tells it."""
    for thing in things:
        if isinstance(rules := getattr(thing, "rules", None), Rules):
            return name_of(rules)
        source = str(thing) if _is_path(thing) else None
        if isinstance(thing, str) and not source:
            source = parse_player(thing).options.get("model")
        if source and (game := game_of_model(source)):
            return game
    return None


def game_of_model(source: str) -> str | None:
    """Every board may have a champion, and a bare graph does not tell the length of a line."""
    if source == CHAMPION or is_onnx(source):
        return None
    return stored.read_card(locate_model(rules_of(DEFAULT_GAME), source)).game


def whole_number(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise InputError(f"{name} must be a whole number, not {value!r}")
    if int(value) < 0:
        raise InputError(f"{name} must not be negative, but is {value}")
    return int(value)


def path_of(name: str, value: Any) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{name} must be a path, not {value!r}")
    return Path(value).expanduser()


def one_or_many(name: str, value: Any, *kinds: type) -> list[Any]:
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, kinds) else [value]
    for item in items:
        if not isinstance(item, kinds):
            raise InputError(f"{name} takes {' or '.join(k.__name__ for k in kinds)}, not {item!r}")
    return items


def _is_path(player: object) -> bool:
    if isinstance(player, str) and player.partition(":")[0].strip().lower() not in KINDS:
        return player == CHAMPION or is_onnx(player) or os.path.exists(player)  # noqa: PTH110
    return isinstance(player, os.PathLike)


def _is_keras(thing: object) -> bool:
    return "keras" in sys.modules and isinstance(thing, sys.modules["keras"].Model)


def _import_keras(rules: Rules, model: Any) -> Path:
    from inarow.training.networks import UsersNetwork

    weights = scratch_folder() / stored.WEIGHTS
    try:
        graph = UsersNetwork(rules, model).graph()
        model.save_weights(weights)
    except Exception as error:  # the user's layers may raise anything
        raise InputError(f"the Keras model cannot play {name_of(rules)}: {error}") from error
    return import_graph(rules, graph, "the Keras model", weights.read_bytes())
