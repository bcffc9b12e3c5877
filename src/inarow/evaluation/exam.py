"""Solved positions, and how often a player throws away an outcome in them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from inarow.evaluation.statistics import Interval, wilson_interval
from inarow.game.positions import Positions
from inarow.players.base import Choices


class Exam(NamedTuple):
    groups: NDArray[np.str_]  # (n,) a phase of the game, or a file
    moves: NDArray[np.str_]  # (n,) how the position came about, where that is known
    positions: Positions
    outcomes: NDArray[np.float32]  # (n, moves) of perfect play after each: 1, 0, -1, or NaN

    def take(self, rows: slice | NDArray) -> "Exam":
        return Exam(*(field[rows] for field in self))

    def best(self) -> NDArray[np.float32]:
        return np.nanmax(self.outcomes, axis=1)

    def losses(self, choices: Choices) -> NDArray[np.float32]:
        """0 for a move as good as the best, 1 for a step worse, and 2 from a win to a loss."""
        return self.best() - self.outcomes[np.arange(len(self.positions)), choices.moves]


class Grade(BaseModel):
    positions: int
    mistakes: int
    mistake_rate: float
    interval: Interval


class ExamResult(Grade):
    groups: dict[str, Grade]


def join_exams(parts: Sequence[Exam]) -> Exam:
    return Exam(*map(np.concatenate, zip(*parts, strict=True)))


def grade(wrong: NDArray[np.bool_]) -> Grade:
    rate = float(wrong.mean())
    interval = wilson_interval(rate, len(wrong))
    return Grade(positions=len(wrong), mistakes=wrong.sum(), mistake_rate=rate, interval=interval)


def exam_result(exam: Exam, choices: Choices) -> ExamResult:
    wrong = exam.losses(choices) > 0
    groups = {name: grade(wrong[exam.groups == name]) for name in dict.fromkeys(exam.groups.tolist())}
    return ExamResult(**grade(wrong).model_dump(), groups=groups)
