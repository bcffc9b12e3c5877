"""A sweep in MLflow: a parent run with a child for each trial, and a run for the confirmation.

A sweep that was cut short goes on under the same parent. One that is extended gets a new parent.
"""

import json
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import optuna
from mlflow import MlflowException
from optuna.trial import FrozenTrial, TrialState

from inarow.support.errors import InputError
from inarow.support.files import key_of
from inarow.tracking.runs import IDENTITY, PARENT, Tracker, metrics_of

SWEEP, TRIAL = "inarow.sweep", "inarow.trial"
COSTS = ("generations", "cpu_seconds", "overhead_seconds")


class SweepRuns:
    """Workers must take turns to call these."""

    def __init__(
        self, tracker: Tracker, name: str, params: Mapping[str, Any], measure: str
    ) -> None:
        self._tracker, self._name, self._params = tracker, name, dict(params)
        self._measure, self.parent = measure, ""
        self._logged: set[int] = set()

    def open(self) -> None:
        name, tracker = self._name, self._tracker
        self.parent = self.parent or tracker.start_or_resume(
            "sweep", f"sweep {name}", self._params, name
        )

    def log_trials(self, finished: list[FrozenTrial], changes: Callable[[Any], Any]) -> None:
        """Logs those that MLflow lacks."""
        for trial in finished:
            if trial.number not in self._logged:
                query = f"tags.`{SWEEP}` = '{self._name}' and tags.`{TRIAL}` = '{trial.number}'"
                runs = self._tracker.search(query)
                killed = [run for run in runs if run.info.status in ("KILLED", "RUNNING")]
                for run in killed:  # while it was being logged
                    self._tracker.client.delete_run(run.info.run_id)
                if len(runs) == len(killed):
                    self._log_trial(trial, changes(trial))
                self._logged.add(trial.number)

    def fail(self, error: BaseException) -> None:
        with suppress(MlflowException):
            if self._is_open():
                self._tracker.fail(self.parent, error)

    def _is_open(self) -> bool:
        client = self._tracker.client
        return bool(self.parent) and client.get_run(self.parent).info.status != "FINISHED"

    def _log_trial(self, trial: FrozenTrial, changes: Mapping[str, Any]) -> None:
        self.open()
        tracker, notes = self._tracker, trial.user_attrs
        tags = {PARENT: self.parent, SWEEP: self._name, TRIAL: str(trial.number)}
        tags |= {"state": trial.state.name.lower(), "reason": notes["reason"][:1000]}
        fixed = {key: value for key, value in self._params.items() if not key.startswith("space.")}
        run_id = tracker.start("trial", f"trial {trial.number}", fixed | dict(changes), tags)
        if trial.state == TrialState.FAIL:
            return tracker.fail(run_id, InputError(notes["reason"]))
        with tracker.finishing(run_id):
            metrics = metrics_of({cost: notes[cost] for cost in COSTS})
            for rung, loss in trial.intermediate_values.items():
                metrics += metrics_of({f"validation_{self._measure}": loss}, rung)
            tracker.client.log_batch(run_id, metrics)

    def finish(self, study: optuna.Study, changes: Mapping[str, Any], plots: Path) -> None:
        """`changes` are the best trial's. Of several workers, the first to come here does it."""
        tracker, best = self._tracker, study.best_trial
        if not self._is_open():
            return
        with tracker.finishing(self.parent):
            _draw_plots(study, self._measure, plots)
            tracker.client.log_artifacts(self.parent, str(plots), "plots")
            tracker.describe(self.parent, f"Trial {best.number} is best, with {changes}.")
            lowest = {f"best_validation_{self._measure}": best.values[0]}
            tracker.client.log_batch(self.parent, metrics_of(lowest))

    def log_confirmation(self, confirmation: dict[str, Any]) -> None:
        tracker, identity = self._tracker, key_of(self._name, confirmation)
        if tracker.find(identity):
            return
        name, params = f"confirmation of trial {confirmation['trial']}", confirmation["changes"]
        tags = {IDENTITY: identity, SWEEP: self._name}
        with tracker.finishing(
            tracker.start("confirmation", name, self._params | params, tags)
        ) as run_id:
            losses = {
                f"confirmation_{self._measure}/{side}": confirmation[side]["loss"]
                for side in ("current", "best")
            }
            tracker.client.log_batch(run_id, metrics_of(losses))
            tracker.client.log_text(run_id, json.dumps(confirmation, indent=2), "confirmation.json")


def _draw_plots(study: optuna.Study, measure: str, folder: Path) -> None:
    import matplotlib

    matplotlib.use("agg")
    from matplotlib import pyplot
    from optuna.visualization import matplotlib as plots

    complete = study.get_trials(False, [TrialState.COMPLETE])
    kinds: dict[str, Any] = {"history": plots.plot_optimization_history}
    if len({trial.value for trial in complete}) > 1:  # else nothing has been seen to matter
        kinds["importance"] = plots.plot_param_importances
    folder.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(action="ignore"):  # Optuna calls these experimental
        for name, plot in kinds.items():
            figure = plot(study, target_name=measure).figure
            figure.savefig(folder / f"{name}.png", dpi=120, bbox_inches="tight")
            pyplot.close(figure)
