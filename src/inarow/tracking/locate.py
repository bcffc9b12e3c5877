"""Turning any name for a model, MLflow's URIs included, into a folder."""

import atexit
import re
import shutil
import tempfile
from pathlib import Path

from inarow.errors import InputError
from inarow.game.rules import Rules
from inarow.network.find import find_model
from inarow.network.model import CARD


def locate_model(rules: Rules, source: str) -> Path:
    if not re.match(r"[a-z][a-z0-9-]+:/", source):
        return find_model(rules, source)
    from inarow.tracking.store import connect

    connect()
    import mlflow

    copy = Path(tempfile.mkdtemp(prefix="inarow-"))
    atexit.register(shutil.rmtree, copy, ignore_errors=True)
    try:
        mlflow.artifacts.download_artifacts(source, dst_path=str(copy))
    except (mlflow.MlflowException, OSError) as error:
        raise InputError(f"cannot fetch the model {source}: {error}") from error
    cards = list(copy.rglob(CARD))
    if len(cards) != 1:
        raise InputError(f"{source} holds {len(cards)} inarow models, not one")
    return cards[0].parent
