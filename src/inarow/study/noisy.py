"""Players made from another one, with the help of chance."""

from dataclasses import dataclass

import numpy as np

from inarow.game.bits import scramble
from inarow.game.positions import LOST, ONGOING, Positions, Seeds, after, random_moves, states
from inarow.game.rules import Rules
from inarow.players.base import Choices, Player
from inarow.support.jit import kernel


@dataclass(frozen=True)
class ErraticPlayer:
    """Makes a share of the player's moves at random."""

    rules: Rules
    player: Player
    share: float

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        choices, dice = self.player.choose(positions, seeds), _branch(seeds, 1)
        at_random = random_moves(self.rules, positions, dice, False)
        slips = dice % 2**32 < self.share * 2**32
        return choices._replace(moves=np.where(slips, at_random, choices.moves))


@dataclass(frozen=True)
class PlayoutPlayer:
    """Moves as the player does, but values a position by having it played out many times."""

    rules: Rules
    player: Player
    playouts: int
    random_share: float  # without some random moves, the playouts would be much alike

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        own_seeds = np.concatenate([_branch(seeds, 2 + i) for i in range(self.playouts)])
        outcomes = self._play_out(np.concatenate([positions] * self.playouts), own_seeds)
        values = outcomes.reshape(self.playouts, -1).mean(axis=0)
        return self.player.choose(positions, seeds)._replace(values=values)

    def _play_out(self, positions: Positions, seeds: Seeds) -> np.ndarray:
        rules, player = self.rules, ErraticPlayer(self.rules, self.player, self.random_share)
        outcomes, rows, ply = np.zeros(len(positions), np.float32), np.arange(len(positions)), 0
        while len(rows):
            positions = after(rules, positions, player.choose(positions, seeds[rows] ^ ply).moves)
            state = states(rules, positions)
            outcomes[rows[state == LOST]] = (-1) ** ply
            rows, positions, ply = rows[state == ONGOING], positions[state == ONGOING], ply + 1
        return outcomes


@kernel
def _branch(seeds: Seeds, number: int) -> Seeds:
    """Fresh seeds, unrelated to those given and to those of any other number."""
    return np.array([scramble(seed ^ scramble(number)) for seed in seeds], np.int64)
