"""Everything that the evaluation stage finds out, as it is stored for the report and MLflow."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from inarow.data.runs import GamesSummary
from inarow.evaluation.arena import MatchResult, Record
from inarow.evaluation.exam import ExamResult, Grade
from inarow.evaluation.statistics import Interval
from inarow.settings.schema import EvaluationSettings

EVALUATION = Path("reports/evaluation.json")
REPORT = Path("reports/report.html")
FIGURES = Path("reports/figures")
CURVE_OPPONENT = "minimax:depth=4"
Mode = Literal["search", "alone"]
MODES: tuple[Mode, ...] = ("search", "alone")


def entrant(method: str, mode: Mode) -> str:
    """How a network is named in the tournament."""
    return f"{method} ({'with search' if mode == 'search' else 'alone'})"


class Meeting(BaseModel):
    """The games of all seeds together."""

    a: str
    b: str
    result: MatchResult


class Duel(Meeting):
    """Two methods, each after the same CPU time."""

    mode: Mode
    cpu_seconds: float


class Rating(BaseModel):
    elo: float
    interval: Interval


class Point(BaseModel):
    """One checkpoint, as the mean over seeds."""

    generation: int
    games: float
    cpu_seconds: float
    mistake_rate: float | None  # with search, on the validation split, if the board has an exam
    mistake_interval: Interval | None
    score: float  # alone, against CURVE_OPPONENT
    score_interval: Interval


class Blunder(BaseModel):
    moves: str
    board: list[list[int]]  # top row first: 1 for the first player, -1 for the second
    played: int  # the move, counted from 1
    outcomes: list[int | None]
    value: float


class CalibrationBin(BaseModel):
    positions: int
    predicted: float
    actual: float


class ExamFindings(BaseModel):
    """On the test split. Only `results` and `against_perfect` cover more than the first seed."""

    results: dict[Mode, ExamResult]
    against_perfect: Record
    seen_share: float
    unseen: Grade | None
    calibration: list[CalibrationBin]
    blunders: list[Blunder]


class MethodFindings(BaseModel):
    curve: list[Point]
    exam: ExamFindings | None
    games: GamesSummary  # of the first seed


class Evaluation(BaseModel):
    format: Literal[1] = 1
    game: str
    seeds: list[int]
    settings: EvaluationSettings
    methods: dict[str, MethodFindings]
    duels: list[Duel]
    meetings: list[Meeting]
    ratings: dict[str, Rating]

    @property
    def exams(self) -> dict[str, ExamFindings]:
        """By method. There are none on a board that is too large to solve."""
        return {name: method.exam for name, method in self.methods.items() if method.exam}


def read_evaluation(file: Path = EVALUATION) -> Evaluation:
    return Evaluation.model_validate_json(file.read_bytes())
