"""Intervals and ratings, as pure functions. All intervals are at 95%."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Z = NormalDist().inv_cdf(0.975)
ELO_PER_LOGIT = 400 / math.log(10)
Interval = tuple[float, float]
Array = NDArray[np.float64]


def wilson_interval(share: float, trials: float) -> Interval:
    centre = share + Z**2 / (2 * trials)
    radius = Z * math.sqrt(share * (1 - share) / trials + (Z / (2 * trials)) ** 2)
    scale = 1 + Z**2 / trials
    # At a share of 0 or 1, rounding could leave the share itself outside.
    return within_unit(
        (min(share, (centre - radius) / scale), max(share, (centre + radius) / scale))
    )


def score_interval(scores: Array, independent: int) -> Interval:
    """For the mean of scores between 0 and 1, of which `independent` many are not repeats.

    Wilson's interval, for as many coin tosses as would give the same variance. One imagined win
    and one imagined loss keep that variance from being zero when all scores are alike.
    """
    padded = np.append(scores, [0.0, 1.0])
    weights = np.append(np.full(len(scores), independent / len(scores)), [1, 1])
    mean = np.average(padded, weights=weights)
    tosses = independent * mean * (1 - mean) / np.average((padded - mean) ** 2, weights=weights)
    return wilson_interval(float(scores.mean()), float(tosses))


def elo_of(score: float, games: int) -> float:
    """The rating gap that predicts the score. A clean sweep counts as half a game short of one."""
    score = min(max(score, 0.5 / games), 1 - 0.5 / games)
    return ELO_PER_LOGIT * math.log(score / (1 - score))


def fit_ratings(points: Array, anchor: int) -> Array:
    """Bradley-Terry ratings in Elo, with the anchor at 0, by Newton's method.

    `points[a, b]` is what a scored against b, a draw being a half. Each pair that met gets one
    imagined draw, so that a player who never lost has a finite rating.
    """
    points = points + 0.5 * (points + points.T > 0)
    games = points + points.T
    free = np.arange(len(points)) != anchor
    strengths = np.zeros(len(points))
    for _ in range(200):
        expected = 1 / (1 + np.exp(strengths[None, :] - strengths[:, None]))
        weights = games * expected * expected.T
        curvature = np.diag(weights.sum(axis=1)) - weights
        slope = (points - games * expected).sum(axis=1)
        step = np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
        strengths[free] += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-7:
            break
    return strengths * ELO_PER_LOGIT


def percentile_interval(samples: Array) -> Interval:
    low, high = np.percentile(samples, [2.5, 97.5])
    return float(low), float(high)


def student_interval(values: Array) -> Interval:
    """For the mean of two or more values, such as one figure from several training seeds."""
    from scipy.special import stdtrit

    radius = stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / math.sqrt(len(values))
    return float(values.mean() - radius), float(values.mean() + radius)


def across_seeds(interval: Interval, values: Sequence[float]) -> Interval:
    """Widens an interval that covers only the luck of the games to cover that of training too."""
    if len(values) < 2:
        return interval
    low, high = student_interval(np.array(values))
    return min(low, interval[0]), max(high, interval[1])


def within_unit(interval: Interval) -> Interval:
    return max(0.0, interval[0]), min(1.0, interval[1])
