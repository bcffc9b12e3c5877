"""What an evaluation finds, and its files: for the report, `dvc metrics` and `dvc plots`."""

import csv
import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from inarow.data.runs import GamesSummary, History
from inarow.evaluation.arena import MatchResult, Record
from inarow.evaluation.exam import ExamResult, Grade
from inarow.evaluation.statistics import Interval
from inarow.settings.schema import EvaluationSettings

EVALUATION = Path("reports/evaluation.json")
METRICS = Path("reports/metrics.json")
PLOTS = Path("reports/plots")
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
    duels: dict[Mode, dict[str, float]]  # by the other method
    curve: list[Point]


class MethodFindings(BaseModel):
    curve: list[Point]
    exam: ExamFindings | None
    games: GamesSummary  # of the first seed
    by_seed: dict[int, SeedFindings] = {}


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


def write_evaluation(evaluation: Evaluation, histories: list[History], project: Path) -> None:
    """`histories` has one of each method, whose losses are plotted."""
    strength = [
        {"curve": method, **point.model_dump(exclude={"mistake_interval", "score_interval"})}
        for method, findings in evaluation.methods.items()
        for point in findings.curve
    ]
    losses = [
        {"curve": f"{history.method}, {name}", "generation": generation.number, "loss": loss}
        for history in histories
        for generation in history.generations
        for name, loss in generation.metrics.items()
        if name.endswith("/loss")
    ]
    _write_rows(project / PLOTS / "strength.csv", strength)
    _write_rows(project / PLOTS / "losses.csv", losses)
    note = {} if evaluation.exams else {"exam": "skipped"}
    metrics = {method: headline_metrics(evaluation, method) | note for method in evaluation.methods}
    (project / METRICS).write_text(json.dumps(metrics, indent=2) + "\n")
    (project / EVALUATION).write_text(evaluation.model_dump_json(indent=1), encoding="utf-8")


def headline_metrics(evaluation: Evaluation, method: str) -> dict[str, float]:
    findings = evaluation.methods[method]
    metrics = {"cpu_seconds": round(findings.curve[-1].cpu_seconds, 1)}
    for mode in MODES:
        metrics[f"elo_{mode}"] = round(evaluation.ratings[entrant(method, mode)].elo)
        if findings.exam:
            metrics[f"mistake_rate_{mode}"] = round(findings.exam.results[mode].mistake_rate, 4)
    return metrics


def _write_rows(file: Path, rows: list[dict[str, Any]]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w", newline="") as out:
        writer = csv.DictWriter(out, rows[0])
        writer.writeheader()
        writer.writerows(rows)
