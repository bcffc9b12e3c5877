"""What the adapters share: a player at another program's board, answering one position."""

import numpy as np

from inarow.game.positions import Positions, draw_seeds
from inarow.game.rules import Rules, name_of
from inarow.players.base import Player
from inarow.players.factory import make_player
from inarow.support.errors import InputError
from inarow.tracking.store import locate_model


class Adapter:
    def __init__(self, rules: Rules, player: str | Player, seed: int) -> None:
        if isinstance(player, str):
            player = make_player(rules, player, locate_model)
        if (made_for := getattr(player, "rules", rules)) != rules:
            raise InputError(f"the player plays {name_of(made_for)}, not {name_of(rules)}")
        self.rules, self._player, self._rng = rules, player, np.random.default_rng(seed)

    def move(self, position: Positions) -> int:
        """Counted from 0."""
        return int(self._player.choose(position[None], draw_seeds(self._rng, 1)).moves[0])
