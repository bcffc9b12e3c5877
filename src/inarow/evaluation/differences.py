"""Paired differences between methods: once finished, at equal CPU time and at equal games.

All methods meet the same positions and openings, so a difference is surer than either figure.
"""

from collections.abc import Iterator
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.evaluation.exam import Exam
from inarow.evaluation.results import Difference, Mode
from inarow.evaluation.scoring import Checkpoint
from inarow.evaluation.statistics import Array, paired_interval

SCORE, VALIDATION_MISTAKES = "score_alone", "validation_mistake_rate_search"
TEST_MISTAKES = "test_mistake_rate_{}"  # in a mode


class Measured(NamedTuple):
    curve: list[Checkpoint]
    wrong: dict[Mode, NDArray[np.bool_]]  # (seeds, test positions), or empty with no exam


def differences(methods: dict[str, Measured], validation: Exam | None) -> list[Difference]:
    return [
        Difference(a=a, b=b, **row)
        for a, b in combinations(methods, 2)
        for row in _compared(methods[a], methods[b], validation)
    ]


def _compared(a: Measured, b: Measured, validation: Exam | None) -> Iterator[dict[str, Any]]:
    finished = {"at": "finished", "effort": None, "progress": (1, 1)}
    for mode in a.wrong:
        yield finished | _paired(TEST_MISTAKES.format(mode), 1.0 * a.wrong[mode] - b.wrong[mode])

    # For each measure, both methods' figures with shape (checkpoints, seeds, pairs or positions).
    curves, figures = (a.curve, b.curve), {}
    if validation:
        figures[VALIDATION_MISTAKES] = [
            np.array([validation.mistakes(*one.choices) for one in curve], float)
            for curve in curves
        ]
    figures[SCORE] = [
        np.array([[pairs.scores() for pairs in one.pairs] for one in curve]) for curve in curves
    ]
    matches = (pairs for curve in curves for pairs in curve[-1].pairs)
    distinct = {SCORE: min(len(pairs.without_repeats().moves) for pairs in matches)}

    for measure, (ours, theirs) in figures.items():
        yield finished | _paired(measure, ours[-1] - theirs[-1], distinct.get(measure))
    for effort, measure in product(("cpu_seconds", "games"), figures):
        spent = [
            np.array([[getattr(g, effort) for g in one.generations] for one in curve])
            for curve in curves
        ]
        common = np.minimum(spent[0][-1], spent[1][-1])
        ours, theirs = map(interpolated, figures[measure], spent, (common, common), strict=True)
        progress = [(common / own[-1]).mean() for own in spent]
        where = {"at": f"equal_{effort}", "effort": common.mean(), "progress": progress}
        yield where | _paired(measure, ours - theirs, distinct.get(measure))


def interpolated(figures: Array, spent: Array, wanted: Array) -> Array:
    """Each seed's figures at its `wanted` effort, mixed from the checkpoints on either side.

    `spent` has shape (checkpoints, seeds), and `figures` one more axis.
    """
    steps = np.arange(len(spent))
    places = np.array([np.interp(at, own, steps) for at, own in zip(wanted, spent.T, strict=True)])
    weights = np.maximum(0, 1 - np.abs(steps[:, None] - places))
    return (weights[..., None] * figures).sum(axis=0)


def _paired(measure: str, gaps: Array, independent: int | None = None) -> dict[str, Any]:
    interval = paired_interval(gaps, independent)
    return {"measure": measure, "difference": gaps.mean(), "interval": interval}
