"""What an evaluation finds, as reports/evaluation.json holds it."""

from itertools import combinations, product
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, computed_field, model_validator

from inarow.data.runs import GamesSummary
from inarow.evaluation.arena import MatchResult, Record
from inarow.evaluation.exam import ExamResult, Grade
from inarow.evaluation.statistics import Interval, OpenInterval
from inarow.settings.schema import EvaluationSettings

EVALUATION = Path("reports/evaluation.json")
METRICS = Path("reports/metrics.json")
PLOTS = Path("reports/plots")
CHECKPOINTS = Path("reports/checkpoints.csv")
DIFFERENCES = Path("reports/differences.csv")
REPORT = Path("reports/report.html")
FIGURES = Path("reports/figures")
CURVE_OPPONENT = "minimax:depth=4"
UNTRAINED = "untrained"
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
    """The meeting of two methods' finished models."""

    mode: Mode


class StoppedDuel(Duel):
    """Format 1 stopped both methods at the cheaper one's cost."""

    cpu_seconds: float


class Rating(BaseModel):
    elo: float
    interval: OpenInterval


class Difference(BaseModel):
    """A's figure less B's, on the same positions or openings, and seed by seed."""

    a: str
    b: str
    at: Literal["finished", "equal_cpu_seconds", "equal_games"]
    effort: float | None  # those seconds or games: all that the one with fewer had
    progress: tuple[float, float]  # the share of its own total that each had spent by then
    measure: str  # a column of CHECKPOINTS
    difference: float
    interval: Interval


class Point(BaseModel):
    """One checkpoint, of one seed or as the mean over all."""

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
    against_perfect: Record | None  # only where whole games can be solved
    seen_share: float
    unseen: Grade | None
    calibration: list[CalibrationBin]
    blunders: list[Blunder]


class SeedFindings(BaseModel):
    """One training seed's own figures. Their means over the seeds are the method's."""

    elo: dict[Mode, float]
    mistake_rate: dict[Mode, float]  # empty with no exam
    scores: dict[Mode, dict[str, float]]  # by opponent, as the tournament names it
    curve: list[Point]


class MethodFindings(BaseModel):
    curve: list[Point]
    exam: ExamFindings | None
    games: GamesSummary  # of the first seed
    by_seed: dict[int, SeedFindings] = {}
    against_untrained: dict[Mode, MatchResult] = {}  # its own network, with random weights
    settings: dict[str, Any] = {}  # those that shaped its training
    commits: list[str] = []  # that its seeds were trained at

    @property
    def cpu_seconds(self) -> float:
        return self.curve[-1].cpu_seconds


class Evaluation(BaseModel):
    format: Literal[1, 2] = 2
    game: str
    seeds: list[int]
    settings: EvaluationSettings
    methods: dict[str, MethodFindings]
    meetings: list[Meeting]
    ratings: dict[str, Rating]
    differences: list[Difference] = []
    commit: str | None = None  # that it was made at, which stays true in DVC's cache
    stopped_duels: list[StoppedDuel] = []

    @model_validator(mode="before")
    @classmethod
    def _set_stopped_duels_aside(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {"stopped_duels": given["duels"]} | given if given.get("format") == 1 else given

    @computed_field  # type: ignore[prop-decorator]
    @property
    def duels(self) -> list[Duel]:
        return [
            Duel(a=a, b=b, mode=mode, result=self.results_of(entrant(a, mode))[entrant(b, mode)])
            for (a, b), mode in product(combinations(self.methods, 2), MODES)
        ]

    def results_of(self, player: str) -> dict[str, MatchResult]:
        """By opponent, of the meetings that name the player first."""
        return {meeting.b: meeting.result for meeting in self.meetings if meeting.a == player}

    @property
    def exams(self) -> dict[str, ExamFindings]:
        """By method. There are none on a board that is too large to solve."""
        return {name: method.exam for name, method in self.methods.items() if method.exam}


def read_evaluation(file: Path = EVALUATION) -> Evaluation:
    return Evaluation.model_validate_json(file.read_bytes())
