"""A study's results in MLflow. Its trainings are logged as the pipeline's are."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from inarow.support.files import hash_of_files
from inarow.tracking.runs import IDENTITY, Tracker


def log_results(
    tracker: Tracker, figures: Mapping[str, float], text: str, files: Sequence[Path]
) -> None:
    """Does nothing if MLflow has these very results."""
    if tracker.find(identity := hash_of_files(*files)):
        return
    tags = {IDENTITY: identity, "mlflow.note.content": f"```\n{text[:7000]}\n```"}
    with tracker.new_run("results", {}, tags) as run_id:
        # MLflow refuses most punctuation in a metric's name.
        tracker.log_metrics(run_id, {re.sub(r"[^\w/]+", "_", k): v for k, v in figures.items()})
        for file in files:
            tracker.client.log_artifact(run_id, str(file))
