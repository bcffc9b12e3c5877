"""The headline figures, for `dvc metrics`, `dvc plots` and MLflow."""

import csv
import json
import re
from pathlib import Path
from typing import Any

from inarow.data.runs import History
from inarow.evaluation.results import MODES, Evaluation, entrant

METRICS = Path("reports/metrics.json")
PLOTS = Path("reports/plots")


def write_metrics(evaluation: Evaluation, histories: list[History]) -> None:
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
    _write_rows(PLOTS / "strength.csv", strength)
    _write_rows(PLOTS / "losses.csv", losses)
    note = {} if evaluation.exams else {"exam": "skipped"}
    metrics = {method: headline_metrics(evaluation, method) | note for method in evaluation.methods}
    METRICS.write_text(json.dumps(metrics, indent=2) + "\n")


def headline_metrics(evaluation: Evaluation, method: str) -> dict[str, float]:
    findings = evaluation.methods[method]
    metrics = {"cpu_seconds": round(findings.curve[-1].cpu_seconds, 1)}
    for mode in MODES:
        metrics[f"elo_{mode}"] = round(evaluation.ratings[entrant(method, mode)].elo)
        if findings.exam:
            metrics[f"mistake_rate_{mode}"] = round(findings.exam.results[mode].mistake_rate, 4)
    return metrics


def match_metrics(evaluation: Evaluation, method: str) -> dict[str, float]:
    """MLflow refuses some characters in names."""
    return {
        f"score_{mode}/" + re.sub(r"[\W_]+", "_", meeting.b).strip("_"): meeting.result.score
        for mode in MODES
        for meeting in evaluation.meetings
        if meeting.a == entrant(method, mode)
    }


def _write_rows(file: Path, rows: list[dict[str, Any]]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w", newline="") as out:
        writer = csv.DictWriter(out, rows[0])
        writer.writeheader()
        writer.writerows(rows)
