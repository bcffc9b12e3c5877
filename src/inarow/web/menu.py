"""Which of the registry's players the page offers. A request can name nobody else."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from inarow.game.rules import Rules, name_of
from inarow.network.model import CARD, CHAMPION, Card, Model, find_model, read_card
from inarow.players.base import Player
from inarow.players.casual import Seat, has_champion, quick_depths
from inarow.players.factory import make_player
from inarow.players.registry import KINDS, parse_player
from inarow.search.solver import solves_games
from inarow.support.errors import InputError
from inarow.support.project import project_root

CHAMPIONS = {
    "net": "Champion",
    "net:sims=0": "Champion, no search",
    "net:sims=30": "Champion, short search",
    "net:sims=3000": "Champion, long search",
}
TRAINED = "trained:"  # and a folder's name, which a player's name might read as options
LABELS = {"fixed": "Fixed order", "basic": "Wins and blocks", "mcts": "Random rollouts"}


class Entry(NamedTuple):
    label: str
    group: str
    load: Callable[[], Player]


class Network(NamedTuple):
    label: str
    load: Callable[[], Model]


class Menu:
    """One board's players and networks, under the names that links use. Models load when wanted."""

    def __init__(self, rules: Rules, models: Mapping[Path, Card]) -> None:
        self.rules = rules
        self.entries: dict[str, Entry] = {}
        self.networks: dict[str, Network] = {}
        built_in = dict(_built_in(rules))
        levels = ["basic", *(f"minimax:depth={depth}" for depth in quick_depths(rules)[-2:])]
        for level, name in zip(("Easy", "Medium", "Hard"), levels, strict=True):
            self._add(name, f"{level}: {built_in.pop(name).lower()}", "Levels")
        if has_champion(rules):
            self._add_network("net", "Champion", find_model(rules, CHAMPION))
            for name, label in CHAMPIONS.items():
                self._add(name, label, "The champion")
        for folder, card in models.items():
            if card.game == name_of(rules):
                self._add_trained(folder)
        for name, label in built_in.items():
            self._add(name, label, "Other players")

    def admit(self, seat: Seat) -> str:
        """Offers a player that was named on the command line, and gives its key."""
        name, player = seat
        if player is None:
            return name
        for key in self.entries:
            if not key.startswith(TRAINED) and parse_player(key) == parse_player(name):
                return key
        self.entries[name] = Entry(name, "From the command line", lambda: player)
        return name

    def player(self, key: str) -> Player:
        if key not in self.entries:
            raise InputError(f"{key!r} is not among the players offered for {name_of(self.rules)}")
        return self.entries[key].load()

    def loader(self, key: str) -> Callable[[], Model] | None:
        """What loads that network, or None for an empty key."""
        if key and key not in self.networks:
            raise InputError(f"{key!r} is not among the networks offered for {name_of(self.rules)}")
        return self.networks[key].load if key else None

    def _add(self, name: str, label: str, group: str) -> None:
        self.entries[name] = Entry(label, group, cache(partial(make_player, self.rules, name)))

    def _add_trained(self, folder: Path) -> None:
        label = os.fsencode(folder.name).decode(errors="replace")
        load = cache(partial(make_player, self.rules, "net", lambda *_: folder))
        self.entries[TRAINED + label] = Entry(label, "Your models", load)
        self._add_network(TRAINED + label, label, folder)

    def _add_network(self, key: str, label: str, folder: Path) -> None:
        self.networks[key] = Network(label, cache(partial(Model, folder, self.rules)))


def project_models() -> dict[Path, Card]:
    models = {}
    for file in sorted(project_root().glob(f"models/*/{CARD}")):
        try:
            models[file.parent] = read_card(file.parent)
        except InputError as error:
            logging.getLogger(__name__).warning("Not offered: %s", error)
    return models


def _built_in(rules: Rules) -> Iterator[tuple[str, str]]:
    """The name and label of each player in the registry that needs nothing but this board."""
    for kind in KINDS:
        if kind == "perfect" and not solves_games(rules):
            continue  # it would refuse the first move
        if kind == "minimax":
            yield from ((f"{kind}:depth={n}", f"Minimax, depth {n}") for n in quick_depths(rules))
            continue
        with suppress(InputError):  # it needs an argument, or cannot play here
            if "model" not in parse_player(kind).options:
                make_player(rules, kind)
                yield kind, LABELS.get(kind, kind.capitalize())
