"""Train and compare players of Connect Four and its relatives. See docs/python.md."""

import os
from importlib import import_module
from typing import Any

# Libraries read these as they load, so they are set before anything else. A user's own value wins.
# ./run passes them on to `mlflow` and `prefect`, which can run without inarow.
QUIET = {
    "DO_NOT_TRACK": "1",
    "DVC_NO_ANALYTICS": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "ORT_DISABLE_TELEMETRY": "1",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "TF_CPP_MIN_LOG_LEVEL": "3",
}
for _name, _value in QUIET.items():
    os.environ.setdefault(_name, _value)

# Where each public name lives. __init__.pyi tells editors the same.
_HOMES = {
    "Board": "game.board",
    "InputError": "support.errors",
    "Model": "api.players",
    "analyze": "api",
    "analyze_file": "api",
    "exam": "api",
    "load_positions": "api.training",
    "match": "api",
    "train": "api.training",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    """Loads the API on first use, so that `import inarow` stays instant."""
    if name == "__version__":
        return import_module("importlib.metadata").version("inarow")
    if name not in _HOMES:
        raise AttributeError(f"module 'inarow' has no attribute {name!r}")
    return getattr(import_module(f"inarow.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
