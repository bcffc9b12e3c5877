"""Minimax with a network in place of the pattern score."""

import math
from dataclasses import dataclass

import numpy as np

from inarow.game.positions import Positions, Seeds
from inarow.game.rules import Rules, name_of
from inarow.network.model import Model
from inarow.players.base import Choices, choose_best
from inarow.search.lookahead import move_values
from inarow.support.errors import InputError

MOST_LEAVES = 10_000_000  # for one move, which takes a small network about a minute


@dataclass(frozen=True)
class LookaheadPlayer:
    """Scores are the network's values. A win in n plies is 2 - n / 100, and a loss the negative."""

    rules: Rules
    model: Model
    depth: int

    def __post_init__(self) -> None:
        if self.depth > (most := int(math.log(MOST_LEAVES, self.rules.moves))):
            board = name_of(self.rules)
            raise InputError(f"on {board}, lookahead's depth is at most {most}, not {self.depth}")

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        scores = move_values(self.rules, self.model.evaluate, positions, self.depth)
        return choose_best(scores, seeds, np.nanmax(scores, axis=1).clip(-1, 1))
