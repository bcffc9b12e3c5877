"""MLflow runs: one for each method and seed, with curves that grow as it trains."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from mlflow import MlflowException
from mlflow.entities import Dataset, DatasetInput, Metric, Param

from inarow.data.runs import Generation, Run
from inarow.network.model import CARD, read_card
from inarow.settings.schema import TrainingSettings
from inarow.support.files import hash_of_files
from inarow.support.processes import OWNER, has_ended, label_of
from inarow.tracking.store import artifact_root, connect, reaching_mlflow

IDENTITY = "inarow.identity"  # a hash of what a finished run shows, by which it is found again
STUDY = "inarow.study"
BATCH_SECONDS = 2  # a generation can take less time than logging it does


class Tracker:
    def __init__(self, game: str, study: str = "") -> None:
        """`study` marks the runs that it makes as that study's."""
        self.client, self.name, self._study = connect(), f"inarow-{game}", study
        with reaching_mlflow():
            self.experiment = self._open_experiment()
            self._close_killed_runs()

    def _open_experiment(self) -> str:
        if not self.client.get_experiment_by_name(self.name):
            # Left to itself, MLflow would put artifacts in a temporary experiment's own folder.
            is_ours = "MLFLOW_TRACKING_URI" not in os.environ
            artifacts = str(artifact_root() / self.name) if is_ours else None
            kind = {"mlflow.experimentKind": "custom_model_development"}
            try:
                self.client.create_experiment(self.name, artifacts, kind)
            except MlflowException as error:
                if error.error_code != "RESOURCE_ALREADY_EXISTS":  # another process was quicker
                    raise
        experiment: Any = self.client.get_experiment_by_name(self.name)
        if experiment.lifecycle_stage == "deleted":
            self.client.restore_experiment(experiment.experiment_id)
        return experiment.experiment_id

    def _close_killed_runs(self) -> None:
        for run in self.client.search_runs([self.experiment], "attributes.status = 'RUNNING'"):
            if OWNER in run.data.tags and has_ended(run.data.tags[OWNER]):
                self.client.set_terminated(run.info.run_id, "KILLED")

    def find(self, identity: str) -> Any:
        """The finished MLflow run with that identity, or None."""
        query = f"tags.`{IDENTITY}` = '{identity}' and attributes.status = 'FINISHED'"
        return next(iter(self.client.search_runs([self.experiment], query, max_results=1)), None)

    @contextmanager
    def new_run(
        self, name: str, params: Mapping[str, Any], tags: Mapping[str, str] | None = None
    ) -> Iterator[str]:
        if experiment := os.environ.get("DVC_EXP_NAME"):
            name = f"{name} ({experiment})"
        tags = _origin() | {OWNER: label_of(), **(tags or {})}
        if self._study:
            name, tags[STUDY] = f"{self._study}: {name}", self._study
        run_id = self.client.create_run(self.experiment, tags=tags, run_name=name).info.run_id
        with self.running(run_id):
            shown = [Param(key, str(value)) for key, value in params.items()]
            self.client.log_batch(run_id, params=shown)
            yield run_id

    @contextmanager
    def running(self, run_id: str) -> Iterator[str]:
        """Shows a run as this process's until the block ends, and then how it ended."""
        self.client.set_tag(run_id, OWNER, label_of())
        self.client.update_run(run_id, "RUNNING")
        try:
            yield run_id
        except BaseException as error:
            was_stopped = isinstance(error, KeyboardInterrupt | GeneratorExit)
            with suppress(MlflowException):  # which would hide the first error
                self.client.set_terminated(run_id, "KILLED" if was_stopped else "FAILED")
            raise
        self.client.set_terminated(run_id)

    def follow(
        self, run: Run, settings: TrainingSettings, generations: Iterator[Generation]
    ) -> Iterator[Generation]:
        """Logs the generations as they pass. Losing MLflow does not stop them."""
        try:
            with self._training(run, settings) as run_id:
                yield from self._logging(run_id, generations)
        except MlflowException:
            print(
                "MLflow does not answer. Training goes on, to be published later.", file=sys.stderr
            )
            yield from generations

    @contextmanager
    def _training(self, run: Run, settings: TrainingSettings) -> Iterator[str]:
        params = {"method": run.method, "seed": run.seed, **settings.model_dump()}
        with self.new_run(f"{run.method}, seed {run.seed}", params) as run_id:
            yield run_id
            card = read_card(run.final_model())
            tags = {"model_sha256": card.sha256, "games_sha256": card.games_sha256}
            source = json.dumps({"uri": run.learnt_from().relative_to(run.project).as_posix()})
            games = Dataset(
                settings.dataset or f"{run.method} games", card.games_sha256[:12], "local", source
            )
            self.client.log_inputs(run_id, [DatasetInput(games)])
            if card.parent:
                tags |= {"parent_model": card.parent.source, "parent_sha256": card.parent.sha256}
            for key, value in (tags | {IDENTITY: identity_of(run)}).items():
                self.client.set_tag(run_id, key, value)

    def _logging(self, run_id: str, generations: Iterator[Generation]) -> Iterator[Generation]:
        waiting, sent = [], time.monotonic()
        for generation in generations:
            yield generation
            totals = {"games/total": generation.games, "cpu_seconds": generation.cpu_seconds}
            waiting += _metrics(generation.metrics | totals, generation.number)
            if time.monotonic() > sent + BATCH_SECONDS:
                self.client.log_batch(run_id, waiting)
                waiting, sent = [], time.monotonic()
        self.client.log_batch(run_id, waiting)

    def log_metrics(self, run_id: str, metrics: Mapping[str, float], step: int = 0) -> None:
        self.client.log_batch(run_id, _metrics(metrics, step))


def _metrics(values: Mapping[str, float], step: int) -> list[Metric]:
    now = int(time.time() * 1000)
    return [Metric(key, value, now, step) for key, value in values.items()]


def identity_of(run: Run) -> str:
    return hash_of_files(run.final_model() / CARD)


def _origin() -> dict[str, str]:
    def git(*arguments: str) -> str:
        return subprocess.run(["git", *arguments], capture_output=True, text=True).stdout.strip()

    tags = {"mlflow.source.name": "inarow", "mlflow.source.type": "LOCAL"}
    if commit := shutil.which("git") and git("rev-parse", "--verify", "-q", "HEAD"):
        changed = git(
            "status", "--porcelain", "--untracked-files=no", "--", ".", ":!dvc.lock", ":!reports"
        )
        tags |= {"mlflow.source.git.commit": commit, "git_dirty": str(bool(changed)).lower()}
    return tags
