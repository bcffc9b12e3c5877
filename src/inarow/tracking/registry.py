"""Models in MLflow's registry, each once, with an alias for each method's latest."""

import contextlib
from importlib.metadata import version
from pathlib import Path

import mlflow
import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, DataType, ParamSchema, ParamSpec, Schema
from mlflow.types.schema import Array

from inarow.network.model import read_card
from inarow.players.names import KINDS
from inarow.tracking.runs import Tracker

PACKAGE = Path(__file__).parents[1]
# inarow is not on PyPI, so its code is stored with the model, and these are what that imports.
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
SIGNATURE = ModelSignature(
    Schema([ColSpec("string", "moves")]),
    Schema(
        [
            ColSpec("long", "move"),
            ColSpec(Array(DataType.double), "policy"),
            ColSpec("double", "value"),
        ]
    ),
    ParamSchema([ParamSpec("sims", "long", KINDS["net"]["sims"])]),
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
    with mlflow.start_run(run_id):
        logged = mlflow.pyfunc.log_model(
            name=card.method,
            python_model=str(PACKAGE / "tracking" / "served.py"),
            artifacts={"model": str(folder)},
            code_paths=[str(PACKAGE)],
            signature=SIGNATURE,
            pip_requirements=[f"{name}=={version(name)}" for name in REQUIREMENTS],
        )
    tracker.client.set_terminated(run_id, end_time=ended)  # reopening the run moved its end
    # MLflow would register a model that cannot load.
    mlflow.pyfunc.load_model(logged.model_uri).predict(pd.DataFrame({"moves": ["4"]}), {"sims": 2})
    if not tracker.client.search_registered_models(f"name = '{tracker.name}'"):
        about = "Takes the moves so far, such as 4453, and picks a column."
        tracker.client.create_registered_model(tracker.name, description=about)
    tags = {"model_sha256": card.sha256, "method": card.method, "seed": str(card.seed)}
    created = tracker.client.create_model_version(
        tracker.name, logged.model_uri, run_id, tags, model_id=logged.model_id
    )
    return str(created.version)
