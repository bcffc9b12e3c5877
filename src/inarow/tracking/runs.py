"""MLflow's runs. Each is written by one block of code, and never changes once it has finished."""

import itertools
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from mlflow import MlflowException
from mlflow.entities import Metric, Param, Run

from inarow.support.errors import InputError, as_code_block, redact
from inarow.support.processes import OWNER, has_ended, label_of
from inarow.support.project import git_state
from inarow.tracking.store import artifact_root, connect, reaching_mlflow

IDENTITY = "inarow.identity"  # a hash of what a run shows, by which it is found again
KIND, STUDY = "inarow.kind", "inarow.study"
NOTE, PARENT, COMMIT = "mlflow.note.content", "mlflow.parentRunId", "mlflow.source.git.commit"


class Tracker:
    """One board's experiment, and its registered model of the same name."""

    def __init__(self, game: str, study: str = "") -> None:
        """`study` marks the runs that it makes as that published experiment's."""
        self.client, self.name, self._study = connect(), f"inarow-{game}", study
        with reaching_mlflow():
            self.experiment = self._open_experiment()
            for run in self.search("attributes.status = 'RUNNING'"):
                if OWNER in run.data.tags and has_ended(run.data.tags[OWNER]):
                    self.client.set_terminated(run.info.run_id, "KILLED")

    def search(self, query: str) -> list[Run]:
        """The newest first."""
        return self.client.search_runs([self.experiment], query, max_results=50_000)

    def find(self, identity: str) -> Run | None:
        """The newest finished run with that identity."""
        query = f"tags.`{IDENTITY}` = '{identity}' and attributes.status = 'FINISHED'"
        return next(iter(self.search(query)), None)

    def start(
        self, kind: str, name: str, params: Mapping[str, Any], tags: Mapping[str, str]
    ) -> str:
        """A new run's id. Its commit is the present one, unless the tags have `git_dirty`."""
        if experiment := os.environ.get("DVC_EXP_NAME"):
            name = f"{name} ({experiment})"
        if self._study:
            name, tags = f"{self._study}: {name}", {**tags, STUDY: self._study}
        source = {"mlflow.source.name": "inarow", "mlflow.source.type": "LOCAL", KIND: kind}
        commit = {} if "git_dirty" in tags else commit_tags(*git_state())
        run = self.client.create_run(
            self.experiment,
            tags={**source, **commit, **tags, OWNER: label_of()},
            run_name=name if kind == "trial" else self._unused(name),
        )
        shown = [Param(key, str(value)) for key, value in params.items() if value is not None]
        self.client.log_batch(run.info.run_id, params=shown)
        return run.info.run_id

    def start_or_resume(
        self, kind: str, name: str, params: Mapping[str, Any], identity: str
    ) -> str:
        """For a parent run, whose children outlive a kill: goes on with one that is unfinished."""
        query = f"tags.`{IDENTITY}` = '{identity}' and attributes.status != 'FINISHED'"
        for run in self.search(query):
            self.client.set_tag(run.info.run_id, OWNER, label_of())
            self.client.update_run(run.info.run_id, "RUNNING")
            return run.info.run_id
        return self.start(kind, name, params, {IDENTITY: identity})

    @contextmanager
    def finishing(self, run_id: str) -> Iterator[str]:
        """Ends the run as the block ends."""
        try:
            yield run_id
        except BaseException as error:
            self.fail(run_id, error)
            raise
        self.client.set_terminated(run_id)

    def fail(self, run_id: str, error: BaseException) -> None:
        with suppress(MlflowException):  # which would hide the first error
            if isinstance(error, KeyboardInterrupt):
                return self.client.set_terminated(run_id, "KILLED")
            reason = str(error) if isinstance(error, InputError) else redact(repr(error))
            self.client.set_tag(run_id, "error", reason[:4000])
            self.describe(run_id, f"Failed: {reason}")
            self.client.set_terminated(run_id, "FAILED")

    def describe(self, run_id: str, text: str) -> None:
        self.client.set_tag(run_id, NOTE, as_code_block(text[:6000]))

    def _unused(self, name: str) -> str:
        """A later run of the same name gets a number, so that the table tells them apart."""
        pattern = re.sub(r"[^\w ,]", "_", name)  # a wildcard, in place of any quote
        query = f"attributes.run_name LIKE '{pattern}%' and attributes.status = 'FINISHED'"
        taken = {run.info.run_name for run in self.search(query)}
        names = itertools.chain([name], (f"{name} #{number}" for number in itertools.count(2)))
        return next(name for name in names if name not in taken)

    def _open_experiment(self) -> str:
        if not self.client.get_experiment_by_name(self.name):
            # Left to itself, MLflow would put artifacts in a temporary experiment's own folder.
            is_ours = "MLFLOW_TRACKING_URI" not in os.environ
            artifacts = f"{artifact_root()}/{self.name}" if is_ours else None
            kind = {"mlflow.experimentKind": "custom_model_development"}
            try:
                self.client.create_experiment(self.name, artifacts, kind)
            except MlflowException as error:
                if error.error_code != "RESOURCE_ALREADY_EXISTS":  # another process was quicker
                    raise
        experiment: Any = self.client.get_experiment_by_name(self.name)
        if experiment.artifact_location.startswith("s3:"):
            import_module("boto3")  # or MLflow would miss it only after the training
        if experiment.lifecycle_stage == "deleted":
            self.client.restore_experiment(experiment.experiment_id)
        return experiment.experiment_id


def metrics_of(values: Mapping[str, float], step: int = 0, **links: Any) -> list[Metric]:
    """`links` name a model or a dataset. MLflow refuses most punctuation in a metric's name."""
    now = int(time.time() * 1000)
    return [
        Metric(re.sub(r"[^\w/]+", "_", key).strip("_"), value, now, step, **links)
        for key, value in values.items()
    ]


def commit_tags(commit: str | None, has_changes: bool) -> dict[str, str]:
    if commit is None:
        return {"git_commit": "unknown", "git_dirty": "unknown"}
    return {COMMIT: commit, "git_commit": commit[:12], "git_dirty": str(has_changes).lower()}
