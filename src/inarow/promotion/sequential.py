"""The sequential test: whether pairs of games show that a candidate is the stronger.

Two gamblers start with a fortune of 1 and bet on each pair. One bets that the candidate scores more
than a half, and the other that it scores less than the gain we look for. A gambler who is wrong
reaches a fortune of 1/p with a chance of at most p, however long the match lasts (Ville's
inequality). So the match may stop at any pair, whatever the draw rate or the openings' bias.
"""

import math
from typing import Literal

import numpy as np

from inarow.evaluation.statistics import ELO_PER_LOGIT, Array

FALSE_PROMOTIONS = 0.04  # of models that are no stronger
FALSE_REJECTIONS = 0.05  # of models that have the gain, before the games run out
MOST_STAKE = 1.5  # 2 would lose the whole fortune on one lost pair
FIRST_VARIANCE = 1 / 8  # of a pair of coin tosses

Finding = Literal["stronger", "not stronger", "undecided"]


def sequential_test(scores: Array, elo: float) -> tuple[Finding, int]:
    """From the candidate's share of each pair: the finding, and how many pairs it took."""
    hoped = 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))
    stakes = _stakes(scores, hoped - 0.5)
    stronger = _has_won(stakes * (scores - 0.5), FALSE_PROMOTIONS)
    decided = stronger | _has_won(stakes * (hoped - scores), FALSE_REJECTIONS)
    if not decided.any():
        return "undecided", len(scores)
    last = int(decided.argmax())
    return "stronger" if stronger[last] else "not stronger", last + 1


def _stakes(scores: Array, gain: float) -> Array:
    """Kelly's stake for that gain. Each depends only on earlier pairs, or it would be no bet."""
    squares = np.append(FIRST_VARIANCE, (scores[:-1] - 0.5) ** 2)
    variances = squares.cumsum() / np.arange(1, len(scores) + 1)
    return np.minimum(gain / variances, MOST_STAKE)


def _has_won(returns: Array, error_rate: float) -> np.ndarray:
    return np.log1p(returns).cumsum() >= -math.log(error_rate)
