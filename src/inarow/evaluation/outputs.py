"""An evaluation's files: for the report, `dvc metrics`, `dvc plots` and a user's own analysis."""

import csv
import json
from pathlib import Path
from typing import Any

from inarow.data.runs import History
from inarow.evaluation.differences import SCORE, TEST_MISTAKES, VALIDATION_MISTAKES
from inarow.evaluation.results import (
    CHECKPOINTS,
    DIFFERENCES,
    EVALUATION,
    METRICS,
    MODES,
    PLOTS,
    Evaluation,
    Point,
    SeedFindings,
    entrant,
)
from inarow.evaluation.standing import is_no_better, not_beaten, plain_rating
from inarow.evaluation.statistics import OpenInterval

Row = dict[str, Any]
DIFFERENCE_COLUMNS = "a,b,at,effort,measure,difference,low,high,progress_a,progress_b"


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
    checkpoints = [
        {"method": method, "seed": seed, **_checkpoint(own, point)}
        for method, findings in evaluation.methods.items()
        for seed, own in findings.by_seed.items()
        for point in own.curve
    ]
    differences = [
        one.model_dump(exclude={"interval", "progress"})
        | dict(zip(("low", "high"), one.interval, strict=True))
        | dict(zip(("progress_a", "progress_b"), one.progress, strict=True))
        for one in evaluation.differences
    ]
    _write_rows(project / PLOTS / "strength.csv", strength)
    _write_rows(project / PLOTS / "losses.csv", losses)
    _write_rows(project / CHECKPOINTS, checkpoints)
    _write_rows(project / DIFFERENCES, differences, DIFFERENCE_COLUMNS.split(","))
    metrics = {method: headline_metrics(evaluation, method) for method in evaluation.methods}
    (project / METRICS).write_text(json.dumps(metrics, indent=2) + "\n")
    (project / EVALUATION).write_text(evaluation.model_dump_json(indent=1), encoding="utf-8")


def headline_metrics(evaluation: Evaluation, method: str) -> Row:
    """Only numbers and text, since `dvc metrics` passes over lists."""
    findings = evaluation.methods[method]
    metrics: Row = {"cpu_seconds": round(findings.cpu_seconds, 1)}
    for mode in MODES:
        rating = evaluation.ratings[entrant(method, mode)]
        metrics |= _estimate(f"elo_{mode}", rating.elo, rating.interval, None)
        if findings.exam:
            result = findings.exam.results[mode]
            metrics |= _estimate(f"mistake_rate_{mode}", result.mistake_rate, result.interval, 4)
        metrics[f"rating_{mode}"] = plain_rating(evaluation, method, mode)
        doubts = not_beaten(evaluation, method, mode)
        if names := [name for name, result in doubts.items() if is_no_better(result)]:
            metrics[f"no_better_than_{mode}"] = ", ".join(names)
    return metrics | ({} if findings.exam else {"exam": "skipped"})


def _checkpoint(findings: SeedFindings, point: Point) -> Row:
    is_final = point is findings.curve[-1]
    row = point.model_dump(include={"generation", "games", "cpu_seconds"})
    row |= {"games": round(point.games), "is_final": is_final}
    row |= _estimate(SCORE, point.score, point.score_interval, 6)
    row |= _estimate(VALIDATION_MISTAKES, point.mistake_rate, point.mistake_interval, 6)
    for mode in MODES:
        row[f"elo_{mode}"] = round(findings.elo[mode], 1) if is_final else None
        row[TEST_MISTAKES.format(mode)] = findings.mistake_rate.get(mode) if is_final else None
    return row


def _estimate(
    name: str, value: float | None, interval: OpenInterval | None, digits: int | None
) -> Row:
    numbers = zip(("", "_low", "_high"), (value, *(interval or (None, None))), strict=True)
    return {name + end: None if x is None else round(x, digits) for end, x in numbers}


def _write_rows(file: Path, rows: list[Row], columns: list[str] | None = None) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w", newline="") as out:
        writer = csv.DictWriter(out, columns or rows[0])
        writer.writeheader()
        writer.writerows(rows)
