"""Finding the MLflow store, and creating the project's own."""

import logging
import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

if TYPE_CHECKING:
    from mlflow import MlflowClient

DATABASE = "mlflow.db"


def project_root() -> Path:
    """Queued and temporary DVC experiments run in a copy, and are told where the original is."""
    if root := os.environ.get("DVC_ROOT"):
        return Path(root)
    here = Path.cwd()
    return next((f for f in (here, *here.parents) if (f / "dvc.yaml").is_file()), here)


def tracking_uri() -> str:
    """`MLFLOW_TRACKING_URI`, or else the database that a bare `mlflow ui` opens."""
    if uri := os.environ.get("MLFLOW_TRACKING_URI"):
        return uri
    database = project_root() / DATABASE
    if not database.exists():
        _create(database)
    return f"sqlite:///{database}"


def connect() -> "MlflowClient":
    _import_quietly()
    import mlflow

    # Setting the URI also exports it, which would hide from later calls that it is our own.
    users_own = "MLFLOW_TRACKING_URI" in os.environ
    mlflow.set_tracking_uri(tracking_uri())
    if not users_own:
        os.environ.pop("MLFLOW_TRACKING_URI", None)
    return mlflow.MlflowClient()


def _import_quietly() -> None:
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    warnings.filterwarnings("ignore", module="mlflow")
    import mlflow  # noqa: F401  (it sets its loggers' levels as it loads)

    for library in ("mlflow", "alembic"):
        logging.getLogger(library).setLevel(logging.ERROR)


def _create(database: Path) -> None:
    """Under a lock and another name, as a race or a kill would leave it broken for good."""
    _import_quietly()
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    with FileLock(f"{database}.lock"):
        if not database.exists():
            draft = database.with_suffix(".db.draft")
            draft.unlink(missing_ok=True)
            SqlAlchemyStore(f"sqlite:///{draft}", str(artifact_root())).engine.dispose()
            draft.rename(database)


def artifact_root() -> Path:
    return project_root() / "mlruns"
