"""A training in MLflow: its settings, its curves as they grow, its games and its model."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mlflow import MlflowException
from mlflow.entities import Dataset, DatasetInput, Metric

from inarow.data.runs import Generation, Origin, Run
from inarow.network.model import CARD, read_card
from inarow.settings.schema import MinimaxGames, TrainingSettings
from inarow.support.files import hash_of_files
from inarow.support.project import git_state
from inarow.tracking.registry import register
from inarow.tracking.runs import IDENTITY, Tracker, commit_tags, metrics_of
from inarow.tracking.store import TrackingError, reaching_mlflow

BATCH_SECONDS = 2  # a generation can take less time than logging it does
LOST = "Training goes on, and `dvc repro` publishes it later."


def origin_of(
    settings: TrainingSettings, minimax_games: MinimaxGames | None = None, **params: object
) -> Origin:
    """Of a training that starts now. `params` are all else that shapes it, such as the preset."""
    commit, has_changes = git_state()
    params = settings.in_use(minimax_games or MinimaxGames()) | params
    return Origin(commit=commit, has_changes=has_changes, params=params)


def stored_origin(run: Run) -> Origin:
    """A history from inarow 0.1 has none, and its model tells only the method's own settings."""
    if origin := run.history().origin:
        return origin
    return Origin(commit=None, has_changes=False, params=read_card(run.final_model()).settings)


def identity_of(run: Run) -> str:
    return hash_of_files(run.final_model() / CARD)


@contextmanager
def tracked_training(
    tracker: Tracker, run: Run, origin: Origin, registered: bool = True, must_log: bool = False
) -> Iterator[Callable[[Generation], None]]:
    """Gives the `report` for a training inside the block. Losing MLflow does not stop that,
    and unless it `must_log`, is no error either.
    """
    waiting: list[Metric] = []
    sent, is_lost = time.monotonic(), False

    def report(generation: Generation) -> None:
        nonlocal sent, is_lost
        totals = {"games/total": generation.games, "cpu_seconds": generation.cpu_seconds}
        waiting.extend(metrics_of(generation.metrics | totals, generation.number))
        if not is_lost and time.monotonic() > sent + BATCH_SECONDS:
            try:
                tracker.client.log_batch(run_id, waiting)
                waiting.clear()
            except MlflowException:
                is_lost = True
                print(f"MLflow does not answer. {LOST}", file=sys.stderr)
            sent = time.monotonic()

    params = {"method": run.method, "seed": run.seed, **origin.params}
    tags = commit_tags(origin.commit, origin.has_changes)
    with reaching_mlflow():
        run_id = tracker.start("training", f"{run.method}, seed {run.seed}", params, tags)
    try:
        yield report
    except BaseException as error:
        tracker.fail(run_id, error)
        raise
    try:
        with reaching_mlflow(), tracker.finishing(run_id):
            tracker.client.log_batch(run_id, waiting)
            _log_result(tracker, run, run_id)
            if registered:
                register(tracker, run.final_model(), run_id)
    except TrackingError as error:
        if must_log:
            raise
        print(f"warning: the training is saved, but {error}", file=sys.stderr)


def restore_training(tracker: Tracker, run: Run, registered: bool = True) -> None:
    """Logs a finished training that MLflow lacks, such as one from DVC's cache."""
    with tracked_training(tracker, run, stored_origin(run), registered, must_log=True) as report:
        for generation in run.history().generations:
            report(generation)


def _log_result(tracker: Tracker, run: Run, run_id: str) -> None:
    card, history = read_card(run.final_model()), run.history()
    source = json.dumps({"uri": (history.dataset or run.games.relative_to(run.project)).as_posix()})
    name = card.settings.get("dataset") or f"{run.method} games"
    games = Dataset(name, card.games_sha256[:12], "local", source)
    tracker.client.log_inputs(run_id, [DatasetInput(games)])
    tracker.client.log_artifact(run_id, str(run.history_file))
    tracker.describe(run_id, str(history))
    tags = {"model_sha256": card.sha256, "games_sha256": card.games_sha256}
    if card.parent:
        tags |= {"parent_model": card.parent.source, "parent_sha256": card.parent.sha256}
    for key, value in (tags | {IDENTITY: identity_of(run)}).items():
        tracker.client.set_tag(run_id, key, value)
