"""Intervals and ratings, as pure functions. All intervals are at 95%."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Z = NormalDist().inv_cdf(0.975)
ELO_PER_LOGIT = 400 / math.log(10)
Interval = tuple[float, float]
OpenInterval = tuple[float | None, float | None]  # None for an end that the games do not bound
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
    return _elo(min(max(score, 0.5 / games), 1 - 0.5 / games))


def elo_interval(scores: Interval) -> OpenInterval:
    """No rating gap is too large for a score of 1."""
    low, high = (_elo(score) if 0 < score < 1 else None for score in scores)
    return low, high


def _elo(score: float) -> float:
    return ELO_PER_LOGIT * math.log(score / (1 - score))


def interval_text(interval: OpenInterval, spec: str) -> str:
    """`spec` is the format of an end."""
    low, high = interval
    if low is None:
        return "no bounds" if high is None else f"{high:{spec}} or less"
    return f"{low:{spec}} or more" if high is None else f"{low:{spec}} to {high:{spec}}"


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


def bounded_above(points: Array, anchor: int) -> NDArray[np.bool_]:
    """Whose rating the games cap: the anchor's, and that of all who lost points to a capped one."""
    capped = np.arange(len(points)) == anchor
    for _ in points:
        capped |= points[capped].any(axis=0)
    return capped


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


def paired_interval(differences: Array, independent: int | None = None) -> Interval:
    """For the mean of differences from -1 to 1, with shape (seeds, positions).

    Both the seeds and the positions are samples, so their errors add in squares. `independent`
    many of the positions are not repeats. One imagined position, half won by each side, keeps
    the interval from being empty when the two never differ.
    """
    seeds, size = differences.shape[0], independent or differences.shape[1]
    mean, by_position = float(differences.mean()), differences.mean(axis=0)
    of_positions = (by_position.var() + 1 / size) / max(1, size - 1)
    radius = Z * math.sqrt(of_positions)
    if seeds > 1:
        of_seeds = student_interval(differences.mean(axis=1))[1] - mean
        # A seed's luck with single positions is in both errors, and must count only once.
        in_both = (differences - by_position).var(axis=1).mean() / (seeds - 1) / max(1, size - 1)
        radius = max(radius, math.hypot(of_seeds, Z * math.sqrt(max(0, of_positions - in_both))))
    return max(-1.0, mean - radius), min(1.0, mean + radius)


def within_unit(interval: Interval) -> Interval:
    return max(0.0, interval[0]), min(1.0, interval[1])
