"""A sweep in MLflow: one parent run however often it resumes, and a child run for each trial."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from optuna.trial import FrozenTrial, TrialState

from inarow.tracking.runs import Tracker

STUDY, TRIAL = "inarow.sweep", "inarow.trial"
PARENT = "mlflow.parentRunId"
COSTS = ("generations", "cpu_seconds", "overhead_seconds")


class SweepRuns:
    def __init__(self, tracker: Tracker, parent: str, measure: str) -> None:
        self._tracker, self.parent, self._measure = tracker, parent, measure

    def logged_trials(self) -> set[int]:
        tracker, numbers = self._tracker, set()
        query = f"tags.`{PARENT}` = '{self.parent}'"
        for run in tracker.client.search_runs([tracker.experiment], query, max_results=50_000):
            if run.info.status == "KILLED":  # while it was being logged
                tracker.client.delete_run(run.info.run_id)
            elif TRIAL in run.data.tags:
                numbers.add(int(run.data.tags[TRIAL]))
        return numbers

    def log_trial(self, trial: FrozenTrial, changes: Mapping[str, Any]) -> None:
        tracker, notes = self._tracker, trial.user_attrs
        tags = {PARENT: self.parent, TRIAL: str(trial.number), "state": trial.state.name.lower()}
        tags |= {"reason": notes["reason"][:1000]} if notes["reason"] else {}
        with tracker.new_run(f"trial {trial.number}", changes, tags) as run_id:
            for rung, loss in trial.intermediate_values.items():
                tracker.log_metrics(run_id, {self._measure: loss}, rung)
            tracker.log_metrics(run_id, {cost: notes[cost] for cost in COSTS})
        if trial.state == TrialState.FAIL:
            tracker.client.set_terminated(run_id, "FAILED")

    def log_best(self, trial: FrozenTrial, changes: Mapping[str, Any], plots: Path) -> None:
        client = self._tracker.client
        self._tracker.log_metrics(self.parent, {f"best_{self._measure}": trial.values[0]})
        note = f"Trial {trial.number} is best, with `{changes}`."
        client.set_tag(self.parent, "mlflow.note.content", note)
        client.log_artifacts(self.parent, str(plots), "plots")

    def log_confirmation(self, confirmation: dict[str, Any]) -> None:
        losses = {f"test_{side}": confirmation[side]["loss"] for side in ("current", "best")}
        self._tracker.log_metrics(self.parent, losses)
        text = json.dumps(confirmation, indent=2)
        self._tracker.client.log_text(self.parent, text, "confirmation.json")


@contextmanager
def sweep_runs(
    tracker: Tracker, study: str, params: Mapping[str, Any], measure: str
) -> Iterator[SweepRuns]:
    earlier = tracker.client.search_runs([tracker.experiment], f"tags.`{STUDY}` = '{study}'")
    opened = (
        tracker.running(earlier[0].info.run_id)
        if earlier
        else tracker.new_run(f"sweep {study}", params, {STUDY: study})
    )
    with opened as parent:
        yield SweepRuns(tracker, parent, measure)
