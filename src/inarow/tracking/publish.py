"""Bringing MLflow in line with the pipeline's outputs, whether they were trained or restored."""

from functools import partial
from pathlib import Path

from inarow.data.runs import Run
from inarow.evaluation.results import (
    EVALUATION,
    FIGURES,
    REPORT,
    headline_metrics,
    match_metrics,
    read_evaluation,
)
from inarow.evaluation.verdict import seed_note, verdict
from inarow.network.model import read_card
from inarow.settings.schema import TrainingSettings
from inarow.support.files import hash_of_files
from inarow.support.jobs import Job
from inarow.tracking.registry import find_version, register, version_of_alias
from inarow.tracking.runs import IDENTITY, Tracker, identity_of

EVALUATED = "inarow.evaluation"


class Publisher:
    def __init__(self) -> None:
        self._evaluation = read_evaluation()
        self._identity = hash_of_files(EVALUATION, REPORT)
        self._tracker = Tracker(self._evaluation.game)

    def missing(self) -> list[Job]:
        """What MLflow still lacks. The jobs must run one at a time."""
        methods, seeds = self._evaluation.methods, self._evaluation.seeds
        runs = [Run(Path(), method, seed) for method in methods for seed in seeds]
        jobs = [
            Job(f"publish {run.method}, seed {run.seed}", partial(self._publish, run))
            for run in runs
            if not self._is_published(run)
        ]
        if not self._tracker.find(self._identity):
            jobs.append(Job("publish the comparison", self._publish_comparison))
        return jobs

    def _is_published(self, run: Run) -> bool:
        found = self._tracker.find(identity_of(run))
        version = find_version(self._tracker, run.final_model())
        if not found or not version or found.data.tags.get(EVALUATED) != self._identity:
            return False
        return not self._has_alias(run) or version_of_alias(self._tracker, run.method) == version

    def _has_alias(self, run: Run) -> bool:
        return run.seed == self._evaluation.seeds[0]

    def _publish(self, run: Run) -> None:
        tracker, model = self._tracker, run.final_model()
        found = tracker.find(identity_of(run))
        run_id = found.info.run_id if found else self._restore(run)
        version = find_version(tracker, model) or register(tracker, model, run_id)
        if self._has_alias(run):
            tracker.client.set_registered_model_alias(tracker.name, run.method, version)
        if not found or found.data.tags.get(EVALUATED) != self._identity:
            self._log_evaluation(run, run_id)

    def _restore(self, run: Run) -> str:
        settings = TrainingSettings.model_validate(read_card(run.final_model()).settings)
        list(self._tracker.follow(run, settings, iter(run.history().generations)))
        return self._tracker.find(identity_of(run)).info.run_id

    def _log_evaluation(self, run: Run, run_id: str) -> None:
        """With several seeds these figures are the method's, over all of them."""
        tracker, evaluation = self._tracker, self._evaluation
        for point in evaluation.methods[run.method].curve:
            curves = {"checkpoint/score": point.score}
            if point.mistake_rate is not None:
                curves["checkpoint/mistake_rate"] = point.mistake_rate
            tracker.log_metrics(run_id, curves, point.generation)
        final = headline_metrics(evaluation, run.method) | match_metrics(evaluation, run.method)
        del final["cpu_seconds"]  # the run has its own
        tracker.log_metrics(run_id, final)
        tracker.client.log_artifacts(run_id, str(FIGURES), "plots")
        tracker.client.log_artifact(run_id, str(run.history_file))
        tracker.client.set_tag(run_id, EVALUATED, self._identity)

    def _publish_comparison(self) -> None:
        tracker, evaluation = self._tracker, self._evaluation
        params = {"methods": ", ".join(evaluation.methods), "seeds": evaluation.seeds}
        params |= {f"evaluation.{key}": value for key, value in evaluation.settings}
        with tracker.new_run("comparison", params) as run_id:
            for method in evaluation.methods:
                metrics = headline_metrics(evaluation, method)
                tracker.log_metrics(run_id, {f"{k}/{method}": v for k, v in metrics.items()})
            tracker.client.log_artifacts(run_id, str(FIGURES), "plots")
            for file in (REPORT, EVALUATION):
                tracker.client.log_artifact(run_id, str(file))
            _, headline, evidence = verdict(evaluation)
            note = "\n\n".join([headline, *evidence, seed_note(evaluation)])
            tracker.client.set_tag(run_id, "mlflow.note.content", note)
            tracker.client.set_tag(run_id, IDENTITY, self._identity)
