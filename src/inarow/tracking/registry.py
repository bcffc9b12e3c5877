"""Models in MLflow's registry, each once, with an alias for each method's latest."""

import contextlib
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

import mlflow
import pandas as pd

from inarow.game.rules import rules_of
from inarow.network.model import Card, read_card, study_modules
from inarow.support.code import source_files
from inarow.tracking import answers
from inarow.tracking.runs import Tracker

PACKAGE = Path(__file__).parents[1]
# inarow is not on PyPI, so the code that plays is stored with the model. These are its imports.
REQUIREMENTS = (
    "mlflow",
    "numba",
    "numpy",
    "onnxruntime",
    "pandas",
    "platformdirs",
    "pydantic",
    "tqdm",
)


def find_version(tracker: Tracker, folder: Path) -> str | None:
    query = f"name = '{tracker.name}' and tags.model_sha256 = '{read_card(folder).sha256}'"
    return next((str(found.version) for found in tracker.client.search_model_versions(query)), None)


def version_of_alias(tracker: Tracker, alias: str) -> str | None:
    with contextlib.suppress(mlflow.MlflowException):
        return str(tracker.client.get_model_version_by_alias(tracker.name, alias).version)
    return None


def register(tracker: Tracker, folder: Path, run_id: str) -> str:
    """Returns the new version."""
    card = read_card(folder)
    ended = tracker.client.get_run(run_id).info.end_time
    with mlflow.start_run(run_id), tempfile.TemporaryDirectory() as drafts:
        logged = mlflow.pyfunc.log_model(
            name=card.method,
            python_model=str(PACKAGE / "tracking" / "served.py"),
            artifacts={"model": str(folder), "code": str(_copy_code(card, Path(drafts, "code")))},
            signature=answers.signature(rules_of(card.game)),
            pip_requirements=[f"{name}=={version(name)}" for name in REQUIREMENTS],
        )
    tracker.client.set_terminated(run_id, end_time=ended)  # reopening the run moved its end
    # MLflow would register a model that cannot load.
    mlflow.pyfunc.load_model(logged.model_uri).predict(pd.DataFrame({"moves": [""]}), {"sims": 2})
    if not tracker.client.search_registered_models(f"name = '{tracker.name}'"):
        about = "Takes `moves` or a `board`, and gives the move, the policy and the value."
        tracker.client.create_registered_model(tracker.name, description=about)
    tags = {"model_sha256": card.sha256, "method": card.method, "seed": str(card.seed)}
    created = tracker.client.create_model_version(
        tracker.name, logged.model_uri, run_id, tags, model_id=logged.model_id
    )
    return str(created.version)


def _copy_code(card: Card, folder: Path) -> Path:
    """Copies just the modules that answering imports."""
    modules = answers.__name__, *study_modules(card)
    for file in {file for module in modules for file in source_files(module).values()}:
        copy = folder / file.relative_to(PACKAGE.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    return folder
