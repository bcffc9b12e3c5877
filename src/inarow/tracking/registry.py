"""Models in MLflow's registry, each once, with an alias for each method and the champion."""

import contextlib
import io
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

import mlflow
import pandas as pd
from mlflow.entities import LoggedModelOutput
from mlflow.entities.model_registry import ModelVersion

from inarow.game.rules import rules_of
from inarow.network.model import CHAMPION, Card, read_card, study_modules
from inarow.support.code import source_files
from inarow.support.files import hash_of_files
from inarow.tracking import answers
from inarow.tracking.runs import Tracker, metrics_of
from inarow.tracking.store import TrackingError

PACKAGE = Path(__file__).parents[1]
# inarow is not on PyPI, so the code that plays is stored with the model. These are its imports.
REQUIREMENTS = (
    "mlflow",
    "numba",
    "numpy",
    "onnx",
    "onnxruntime",
    "pandas",
    "platformdirs",
    "psutil",
    "pydantic",
    "tqdm",
)


def find_version(tracker: Tracker, folder: Path) -> ModelVersion | None:
    query = f"name = '{tracker.name}' and tags.model_sha256 = '{read_card(folder).sha256}'"
    return next(iter(tracker.client.search_model_versions(query)), None)


def version_of_alias(tracker: Tracker, alias: str) -> str | None:
    with contextlib.suppress(mlflow.MlflowException):
        return str(tracker.client.get_model_version_by_alias(tracker.name, alias).version)
    return None


def move_alias(tracker: Tracker, alias: str, folder: Path) -> str:
    """Points it at that model, which must be registered, and returns the version."""
    found: Any = find_version(tracker, folder)
    tracker.client.set_registered_model_alias(tracker.name, alias, found.version)
    return str(found.version)


def model_id_of(version: ModelVersion) -> str:
    """Of the logged model, which the Models tab shows and to which metrics link."""
    return str(version.source).removeprefix("models:/")


def register(tracker: Tracker, folder: Path, run_id: str) -> None:
    """Registers the model, if it is new, as the output of a run. Call it last: it ends the run."""
    card = read_card(folder)
    if found := find_version(tracker, folder):
        tracker.client.log_outputs(run_id, [LoggedModelOutput(model_id_of(found), card.generation)])
        return
    tags = {"model_sha256": card.sha256, "method": card.method, "seed": str(card.seed)}
    with mlflow.start_run(run_id, nested=True), tempfile.TemporaryDirectory() as drafts:
        # MLflow reads a path as a URL, so the project's own may not reach it: it may hold `%20`.
        code = _copy_code(card, Path(drafts, "code"))
        logged = mlflow.pyfunc.log_model(
            name=card.method,
            python_model=str(PACKAGE / "tracking" / "served.py"),
            artifacts={"model": folder.absolute().as_uri(), "code": str(code)},
            signature=answers.signature(rules_of(card.game)),
            pip_requirements=[f"{name}=={version(name)}" for name in REQUIREMENTS],
            step=card.generation,  # whose metrics become the model's
            tags=tags,
        )
        games = card.settings.get("dataset") or f"{card.method} games"
        data: Any = {"dataset_name": games, "dataset_digest": card.games_sha256[:12]}
        learnt_from = metrics_of(
            {"games/learnt_from": card.games}, model_id=logged.model_id, **data
        )
        tracker.client.log_batch(run_id, learnt_from)
        # MLflow would register a model that cannot load.
        request = pd.DataFrame({"moves": [""]})
        mlflow.pyfunc.load_model(logged.model_uri, dst_path=drafts).predict(request, {"sims": 2})
        with contextlib.redirect_stderr(io.StringIO()):  # it announces each step there
            created = mlflow.register_model(logged.model_uri, tracker.name, tags=tags)
        if int(created.version) == 1:
            about = "Takes `moves` or a `board`, and gives the move, the policy and the value."
            tracker.client.update_registered_model(tracker.name, about)


def mirror_champion(evidence: Path) -> str:
    """Points the `champion` alias at the model beside that file, and returns its version."""
    card, identity = read_card(evidence.parent), hash_of_files(evidence)
    try:
        tracker = Tracker(card.game)
        if not tracker.find(identity) or not find_version(tracker, evidence.parent):
            name = f"{CHAMPION} {card.sha256[:12]}"
            params = {"method": card.method, "seed": card.seed}
            with tracker.finishing(
                tracker.start_or_resume("promotion", name, params, identity)
            ) as run_id:
                tracker.client.log_artifact(run_id, str(evidence))
                register(tracker, evidence.parent, run_id)
        return move_alias(tracker, CHAMPION, evidence.parent)
    except Exception as error:  # each kind of store and artifact repository has errors of its own
        cause = str(error).partition("\n")[0]
        raise TrackingError(f"the champion is not in MLflow: {cause}") from None


def _copy_code(card: Card, folder: Path) -> Path:
    """Copies just the modules that answering imports."""
    modules = answers.__name__, *study_modules(card)
    for file in {file for module in modules for file in source_files(module).values()}:
        copy = folder / file.relative_to(PACKAGE.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    return folder
