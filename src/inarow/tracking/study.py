"""A study in MLflow: a run for each training, as in the pipeline, and one for the results."""

import hashlib
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mlflow.entities import Metric

from inarow.tracking.runs import IDENTITY, Tracker

STUDY = "inarow.study"
BATCH_SECONDS = 5


class StudyTracker(Tracker):
    """Logs in batches, since a study's generations can take less time than logging one does."""

    def __init__(self, game: str, study: str) -> None:
        super().__init__(game)
        self._study, self._sent = study, time.monotonic()
        self._waiting: list[Metric] = []

    @contextmanager
    def new_run(
        self, name: str, params: Mapping[str, Any], tags: Mapping[str, str] | None = None
    ) -> Iterator[str]:
        tags = {STUDY: self._study, **(tags or {})}
        with super().new_run(f"{self._study}: {name}", params, tags) as run_id:
            try:
                yield run_id
            finally:
                self._send(run_id)

    def log_metrics(self, run_id: str, metrics: Mapping[str, float], step: int = 0) -> None:
        now = int(time.time() * 1000)
        self._waiting += [Metric(key, value, now, step) for key, value in metrics.items()]
        if time.monotonic() > self._sent + BATCH_SECONDS:
            self._send(run_id)

    def log_results(self, figures: Mapping[str, float], text: str, files: Sequence[Path]) -> None:
        """Does nothing if MLflow has these very results."""
        identity = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
        if self.find(identity):
            return
        tags = {IDENTITY: identity, "mlflow.note.content": f"```\n{text[:7000]}\n```"}
        with self.new_run("results", {"study": self._study}, tags) as run_id:
            self.log_metrics(run_id, {_metric_name(k): value for k, value in figures.items()})
            for file in files:
                self.client.log_artifact(run_id, str(file))

    def _send(self, run_id: str) -> None:
        waiting, self._waiting, self._sent = self._waiting, [], time.monotonic()
        self.client.log_batch(run_id, waiting)


def _metric_name(text: str) -> str:
    """MLflow refuses most punctuation."""
    return re.sub(r"[^\w/]+", "_", text)
