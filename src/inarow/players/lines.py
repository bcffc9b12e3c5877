"""A line network as a player, with minimax over its five best moves."""

from dataclasses import dataclass

import numpy as np

from inarow.game.positions import Positions, Seeds
from inarow.game.rules import Rules
from inarow.players.base import Choices, choose_best
from inarow.players.limits import check_sims
from inarow.search.line_search import LineScorer, move_scores


@dataclass(frozen=True)
class LinePlayer:
    """Scores are values before tanh. A win in n plies is 1,000 - n, and a loss the negative."""

    rules: Rules
    scorer: LineScorer
    sims: int

    def __post_init__(self) -> None:
        check_sims(self.rules, self.sims)

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        scores = move_scores(self.rules, self.scorer, positions, self.sims)
        return choose_best(scores, seeds, np.tanh(np.nanmax(scores, axis=1)))
