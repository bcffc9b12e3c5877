"""Players that do not search."""

from dataclasses import dataclass

import numpy as np

from inarow.game.bitboards import cell_of, playable, winning_moves
from inarow.game.positions import Floats, Positions, Seeds, legal_moves, stones_of
from inarow.game.rules import Rules
from inarow.players.base import Choices, choose_best
from inarow.support.jit import kernel


@dataclass(frozen=True)
class RandomPlayer:
    rules: Rules

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        scores = np.where(legal_moves(self.rules, positions), np.float32(0), np.nan)
        return choose_best(scores, seeds)


@dataclass(frozen=True)
class FixedPlayer:
    """Ignores the board: fills the middle column, then its neighbours, the left one first.

    Without gravity it fills each column from the middle outwards too.
    """

    rules: Rules

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        rules = self.rules
        scores = _outwards(rules.columns)
        if not rules.gravity:
            scores = (rules.rows * scores + _outwards(rules.rows)[:, None]).ravel()
        return choose_best(np.where(legal_moves(rules, positions), scores, np.nan), seeds)


def _outwards(size: int) -> Floats:
    offsets = np.arange(size, dtype=np.float32) - size // 2
    return 0 - (2 * np.abs(offsets) - (offsets < 0))


@dataclass(frozen=True)
class BasicPlayer:
    """Wins if it can (score 2), else blocks a win (score 1), else plays at random."""

    rules: Rules

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        return choose_best(_wins_and_blocks(self.rules, positions), seeds)


@kernel
def _wins_and_blocks(rules: Rules, positions: Positions) -> Floats:
    scores = np.full((len(positions), rules.moves), np.nan, np.float32)
    for i in range(len(positions)):
        own, other = stones_of(positions, i)
        wins, blocks = winning_moves(rules, own, other), winning_moves(rules, other, own)
        for move in range(rules.moves):
            cell = cell_of(rules, playable(rules, own, other), move)
            if cell:
                scores[i, move] = 2 if cell & wins else 1 if cell & blocks else 0
    return scores
