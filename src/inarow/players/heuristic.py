"""A rule-based line scorer. Line networks are measured against it, so its play must not change.

Shapes have their names from five in a row: a four is one move from a win, and an open four has two
such moves. A three is one move from a four, an open three from an open four, and so on.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from inarow.game.positions import Positions, Seeds
from inarow.game.rules import Rules
from inarow.players.base import Choices, choose_best
from inarow.search.windows import (
    EMPTY,
    all_windows,
    by_move,
    check_windows,
    view_of,
    winning_windows,
)

FIVE, OPEN_FOUR, FOUR, OPEN_THREE, THREE, OPEN_TWO, TWO, OPEN_ONE, ONE, DEAD = range(10)
POINTS = np.array([400, 200, 80, 100, 20, 25, 5, 3, 1, 0], np.float32)  # for each shape
BLOCKING = 0.8  # spoiling a shape is worth this share of making it
URGENT = 10_000  # more than any sum of points


@dataclass(frozen=True)
class HeuristicPlayer:
    """Makes or blocks the gravest threat, its own first. Points for shapes decide the rest."""

    rules: Rules

    def __post_init__(self) -> None:
        check_windows(self.rules)

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        view = view_of(self.rules, positions)
        shapes = _shapes(self.rules.k)[view.codes]
        threats, points = _threats(shapes), POINTS[shapes].sum(axis=2)
        urgency = np.maximum(2 * threats[:, 0], 2 * threats[:, 1] - 1)
        scores = URGENT * urgency + points[:, 0] + BLOCKING * points[:, 1]
        return choose_best(by_move(self.rules, view, scores), seeds)


def _threats(shapes: NDArray[np.int8]) -> NDArray[np.int64]:
    """4 for a win, 3 for an open four, 2 for a fork with a four, and 1 for two open threes."""
    best, fork = shapes.min(axis=2), (shapes <= OPEN_THREE).sum(axis=2, dtype=np.int8) > 1
    return np.select([best == FIVE, best == OPEN_FOUR, fork & (best == FOUR), fork], [4, 3, 2, 1])


@cache
def _shapes(k: int) -> NDArray[np.int8]:
    """What a stone makes of each window."""
    windows, wins = all_windows(k), winning_windows(k)
    free = windows == EMPTY
    with_one_more = np.arange(len(windows))[:, None] + free * 3 ** np.arange(2 * k - 2)
    shapes = np.select([wins, wins[with_one_more].sum(axis=1) > 1], [FIVE, OPEN_FOUR], DEAD)
    for _ in range(k - 1):
        shapes = np.minimum(shapes, shapes[with_one_more].min(axis=1) + FOUR - FIVE)
    return shapes.astype(np.int8)
