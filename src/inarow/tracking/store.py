"""Finding or creating the MLflow store, and fetching models from it."""

import logging
import os
import re
import sqlite3
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from filelock import FileLock

from inarow.game.rules import Rules
from inarow.network.imported import import_onnx, is_onnx
from inarow.network.model import CARD, find_model
from inarow.support.errors import InputError
from inarow.support.files import drafting, scratch_folder, sqlite_url
from inarow.support.project import project_root

if TYPE_CHECKING:
    from mlflow import MlflowClient

DATABASE = "mlflow.db"
# MLflow stores absolute paths in these columns.
LOCATIONS = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
    "model_versions": "storage_location",
}
DEFAULTS = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3",  # or a server that is gone holds all up for minutes
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_UV_AUTO_DETECT": "false",  # or a model's requirements get the project's whole uv.lock
}


class TrackingError(InputError):
    """MLflow could not be reached, or refused."""


def tracking_uri() -> str:
    """`MLFLOW_TRACKING_URI`, or else the database that a bare `mlflow ui` opens."""
    if uri := os.environ.get("MLFLOW_TRACKING_URI"):
        return uri
    database = project_root() / DATABASE
    if not database.exists():
        _create(database)
    _follow_move(database)
    return sqlite_url(database)


def artifact_root() -> str:
    """MLflow reads a path as a URL, so the signs that mean something there are escaped."""
    return re.sub("[%?#]", lambda sign: quote(sign[0]), str(project_root() / "mlruns"))


def connect() -> MlflowClient:
    _import_quietly()
    import mlflow

    # Setting the URI also exports it, which would hide from later calls that it is our own.
    users_own = "MLFLOW_TRACKING_URI" in os.environ
    with reaching_mlflow():
        mlflow.set_tracking_uri(tracking_uri())
        if not users_own:
            os.environ.pop("MLFLOW_TRACKING_URI", None)
        return mlflow.MlflowClient()


@contextmanager
def reaching_mlflow() -> Iterator[None]:
    """Reports a store that fails in one line, and without its causes, which hold credentials."""
    from mlflow import MlflowException

    try:
        yield
    except ModuleNotFoundError as error:  # such as boto3, for artifacts at s3://
        raise TrackingError(f"MLflow's store needs a package: install {error.name}") from None
    except sqlite3.Error as error:
        raise TrackingError(f"cannot use {project_root() / DATABASE}: {error}") from None
    except MlflowException as error:
        uri, reason = tracking_uri(), textwrap.shorten(str(error), 400)
        if "out-of-date database schema" in reason:
            reason = f"it is of another MLflow. Copy it, then run `mlflow db upgrade '{uri}'`"
        raise TrackingError(f"MLflow at {uri} does not work: {reason}") from None


def locate_model(rules: Rules, source: str) -> Path:
    """The folder for any name of a model, MLflow's URIs included."""
    if not is_uri(source):
        path = find_model(rules, source)
        return import_onnx(rules, path) if is_onnx(source) else path
    connect()
    import mlflow

    copy = scratch_folder()
    try:
        mlflow.artifacts.download_artifacts(source, dst_path=str(copy))
    except (mlflow.MlflowException, OSError, ModuleNotFoundError) as error:
        raise InputError(f"cannot fetch the model {source}: {error}") from None
    cards = list(copy.rglob(CARD))
    if len(cards) != 1:
        raise InputError(f"{source} holds {len(cards)} inarow models, not one")
    return cards[0].parent


def is_uri(source: str) -> bool:
    return bool(re.match(r"[a-z][a-z0-9-]+:/", source))


def _import_quietly() -> None:
    os.environ.update(DEFAULTS | dict(os.environ))
    warnings.filterwarnings("ignore", module="mlflow")
    import mlflow  # noqa: F401  (it sets its loggers' levels as it loads)

    for library in ("mlflow", "alembic"):
        logging.getLogger(library).setLevel(logging.CRITICAL)  # errors are raised too


def _create(database: Path) -> None:
    """Under a lock and another name, as a race or a kill would leave it broken for good."""
    _import_quietly()
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    with FileLock(f"{database}.lock"):
        if not database.exists():
            with drafting(database) as draft:
                SqlAlchemyStore(sqlite_url(draft), artifact_root()).engine.dispose()


def _follow_move(database: Path) -> None:
    """Points a store that was moved or copied at the artifacts beside it."""
    with closing(sqlite3.connect(database, timeout=60)) as store, store:
        query = "SELECT artifact_location FROM experiments WHERE experiment_id = 0"
        old, new = store.execute(query).fetchone()[0].removesuffix("0"), f"{artifact_root()}/"
        if old != new and old.endswith("/mlruns/"):
            for table, column in LOCATIONS.items():
                store.execute(
                    f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                    f"WHERE substr({column}, 1, length(:old)) = :old",
                    {"old": old, "new": new},
                )
