"""Minimax as a player and as a teacher."""

from dataclasses import dataclass

import numpy as np

from inarow.game.positions import Positions, Seeds
from inarow.game.rules import Rules
from inarow.players.base import Choices, choose_best, softmax
from inarow.players.limits import check_depth
from inarow.search.minimax import WIN, move_scores

# A pupil sees points as probabilities and outcomes, on these scales.
POLICY_POINTS = 20
VALUE_POINTS = 400


@dataclass(frozen=True)
class MinimaxPlayer:
    """Scores are pattern points. A win in n plies is 1,000,000 - n, and a loss the negative."""

    rules: Rules
    depth: int

    def __post_init__(self) -> None:
        check_depth(self.rules, self.depth)

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        scores = move_scores(self.rules, positions, self.depth)
        best = np.nanmax(scores, axis=1)
        choices = choose_best(scores, seeds, np.tanh(best / VALUE_POINTS))
        soft = softmax(np.where(np.isnan(scores), -np.inf, scores / POLICY_POINTS))
        # Wins and losses differ by single points, but a pupil must not learn to dawdle.
        decided = np.abs(best[:, None]) > WIN / 2
        return choices._replace(policy=np.where(decided, choices.policy, soft))
