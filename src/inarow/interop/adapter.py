"""What the adapters share: a player at another program's board, answering one position."""

import numpy as np

from inarow.api.players import AnyPlayer, as_player, whole_number
from inarow.evaluation.arena import checked_choices
from inarow.game.notation import position_of_board
from inarow.game.positions import draw_seeds
from inarow.game.rules import Rules


class Adapter:
    def __init__(self, rules: Rules, player: AnyPlayer, seed: int) -> None:
        self._rules, self._player = rules, as_player(rules, player)
        self._rng = np.random.default_rng(whole_number("seed", seed))

    def move(self, cells: list[int]) -> int:
        """Counted from 0. The cells come top row first, as 0 (empty), 1 (first player) or 2."""
        position = position_of_board(self._rules, cells)[None]
        seeds = draw_seeds(self._rng, 1)
        return int(checked_choices(self._rules, self._player, position, seeds).moves[0])
