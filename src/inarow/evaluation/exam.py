"""Solved positions, and how often a player throws away an outcome in them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from inarow.evaluation.statistics import Interval, across_seeds, wilson_interval, within_unit
from inarow.game.positions import Positions
from inarow.players.base import Choices
from inarow.support.tables import take_rows

FOLDER = Path("data/exam")
SPLITS = ("validation", "test")
POSITIONS_PER_JOB = 1000


def split_file(split: str) -> Path:
    return FOLDER / f"{split}.jsonl"


class Exam(NamedTuple):
    groups: NDArray[np.str_]  # (n,) a phase of the game, or a file
    moves: NDArray[np.str_]  # (n,) how the position came about, where that is known
    positions: Positions
    outcomes: NDArray[np.float32]  # (n, moves) of perfect play after each: 1, 0, -1, or NaN

    def take(self, rows: slice | NDArray) -> "Exam":
        return take_rows(self, rows)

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


def grade(wrong: NDArray[np.bool_]) -> Grade:
    """`wrong` has shape (seeds, positions). More seeds do not make the positions more."""
    rate, size = float(wrong.mean()), wrong.shape[1]
    interval = within_unit(across_seeds(wilson_interval(rate, size), wrong.mean(axis=1).tolist()))
    return Grade(positions=size, mistakes=round(rate * size), mistake_rate=rate, interval=interval)


def exam_result(exam: Exam, *by_seed: Choices) -> ExamResult:
    wrong = np.array([exam.losses(choices) > 0 for choices in by_seed])
    names = dict.fromkeys(exam.groups.tolist())
    groups = {name: grade(wrong[:, exam.groups == name]) for name in names}
    return ExamResult(**grade(wrong).model_dump(), groups=groups)
