"""Who sits at the board when a person plays or watches, and waits for each move."""

from typing import NamedTuple

import numpy as np

from inarow.game.positions import Positions, draw_seeds
from inarow.game.rules import Rules
from inarow.network.model import CHAMPION, FindModel, find_model
from inarow.players.base import Choices, Player
from inarow.players.factory import make_player
from inarow.search.solver import solves_games
from inarow.support.errors import InputError, redact

HUMAN = "human"


class Seat(NamedTuple):
    name: str  # fit to show
    player: Player | None  # None for a person


def take_seat(rules: Rules, name: str, find: FindModel) -> Seat:
    if name.lower() == HUMAN:
        return Seat(HUMAN, None)
    return Seat(redact(name), make_player(rules, name, find))


def ask(player: Player, positions: Positions, rng: np.random.Generator) -> Choices:
    return player.choose(positions, draw_seeds(rng, len(positions)))


def has_champion(rules: Rules) -> bool:
    try:
        find_model(rules, CHAMPION)
    except InputError:
        return False
    return True


def quick_depths(rules: Rules) -> tuple[int, ...]:
    """Depths of minimax, whose work grows with the number of moves."""
    return (2, 4, 8) if rules.moves <= 9 else (2, 4)


def house_player(rules: Rules) -> str:
    """The name of the default opponent, who also gives the hints."""
    if has_champion(rules):
        return "net"
    return "perfect" if solves_games(rules) else f"minimax:depth={quick_depths(rules)[-1]}"
