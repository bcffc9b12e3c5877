"""The players that the page offers. A request picks one by its key, and can name nothing else."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from inarow.game.rules import Rules, name_of
from inarow.network.model import CARD, CHAMPION, Card, Model, find_model, read_card
from inarow.players.base import Player
from inarow.players.casual import Seat, has_champion, quick_depths
from inarow.players.factory import make_player
from inarow.players.net import net_player
from inarow.players.registry import SIMS
from inarow.search.solver import has_solver
from inarow.support.errors import InputError
from inarow.support.project import project_root

CHAMPIONS = {
    "net": ("Champion", SIMS),
    "net:sims=0": ("Champion, no search", 0),
    "net:sims=30": ("Champion, short search", 30),
    "net:sims=3000": ("Champion, long search", 3000),
}


class Offer(NamedTuple):
    label: str
    group: str
    load: Callable[[], Player]


class Network(NamedTuple):
    label: str
    load: Callable[[], Model]


class Roster:
    """One board's players and networks, each loaded when it is first wanted."""

    def __init__(self, rules: Rules, models: Mapping[Path, Card]) -> None:
        self.rules = rules
        self.offers: dict[str, Offer] = {}
        self.networks: dict[str, Network] = {}
        if has_champion(rules):
            self._add_network("net", "Champion", find_model(rules, CHAMPION))
            for key, (label, sims) in CHAMPIONS.items():
                self.offers[key] = Offer(label, "The champion", partial(self._net, "net", sims))
        for folder, card in models.items():
            if card.game == name_of(rules):
                name = os.fsencode(folder.name).decode(errors="replace")
                key = f"trained:{name}"
                self._add_network(key, name, folder)
                self.offers[key] = Offer(name, "Your models", partial(self._net, key, SIMS))
        for key, label in _built_in(rules).items():
            self.offers[key] = Offer(label, "Built in", partial(make_player, rules, key))

    def admit(self, seats: Sequence[Seat]) -> list[str]:
        """Offers the players that were named on the command line, and gives each seat's key."""
        keys = []
        for number, (name, player) in enumerate(seats, 1):
            if player is None or name in self.offers:
                keys.append(name)
            else:
                keys.append(f"given:{number}")
                self._add_given(keys[-1], name, player)
        return keys

    def player(self, key: str) -> Player:
        if key not in self.offers:
            raise InputError(f"{key!r} is not among the players offered for {name_of(self.rules)}")
        return self.offers[key].load()

    def model(self, key: str) -> Model:
        if key not in self.networks:
            raise InputError(f"{key!r} is not among the networks offered for {name_of(self.rules)}")
        return self.networks[key].load()

    def _add_given(self, key: str, name: str, player: Player) -> None:
        self.offers[key] = Offer(name, "From the command line", lambda: player)

    def _add_network(self, key: str, label: str, folder: Path) -> None:
        self.networks[key] = Network(label, cache(partial(Model, folder, self.rules)))

    def _net(self, key: str, sims: int) -> Player:
        return net_player(self.model(key), sims)


def project_models() -> dict[Path, Card]:
    models = {}
    for file in sorted(project_root().glob(f"models/*/{CARD}")):
        try:
            models[file.parent] = read_card(file.parent)
        except InputError as error:
            logging.getLogger(__name__).warning("Not offered: %s", error)
    return models


def _built_in(rules: Rules) -> dict[str, str]:
    return {
        "random": "Random",
        "fixed": "Fixed order",
        "basic": "Wins and blocks",
        **{f"minimax:depth={depth}": f"Minimax, depth {depth}" for depth in quick_depths(rules)},
        "mcts": "Random rollouts",
        **({"perfect": "Perfect"} if has_solver(rules) else {}),
    }
