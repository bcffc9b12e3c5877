"""A model for people without inarow: ONNX and Keras files, and a card that explains them."""

import os
import tempfile
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from inarow.game.rules import Rules, rules_of
from inarow.interop.card import model_card
from inarow.network.model import CARD, GRAPH, WEIGHTS, read_card, read_checked, require_network
from inarow.support.errors import InputError
from inarow.support.files import hash_of_files

KERAS, README, RECEIPT = "model.keras", "README.md", "export.json"
FILES = (GRAPH, KERAS, WEIGHTS, CARD, README)


class Receipt(BaseModel):
    """What an export wrote, and so what the next may replace."""

    format: Literal[1]
    sha256: dict[str, str]


def export_model(model: Path, out: Path) -> list[Path]:
    require_network(model)
    card = read_card(model)
    rules, graph = rules_of(card.game), read_checked(model, GRAPH)
    try:
        _check_replaceable(out)
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=out) as name:
            drafts = Path(name)
            (drafts / GRAPH).write_bytes(graph)
            (drafts / CARD).write_bytes((model / CARD).read_bytes())
            if not card.settings.get("architecture"):
                _save_keras(rules, model, drafts / KERAS)
            else:  # building the network would run code that a model names
                (drafts / WEIGHTS).write_bytes(read_checked(model, WEIGHTS))
            (drafts / README).write_text(model_card(rules, model), encoding="utf-8")
            _move_in(drafts, out)
    except OSError as error:
        raise InputError(f"cannot export to {out}: {error.strerror}") from error
    return [out / name for name in FILES if (out / name).exists()]


def _check_replaceable(out: Path) -> None:
    try:
        ours = Receipt.model_validate_json((out / RECEIPT).read_bytes()).sha256
        names = [*FILES]
    except (OSError, ValidationError):
        ours, names = {}, [*FILES, RECEIPT]
    for file in (out / name for name in names):
        is_ours = file.is_file() and hash_of_files(file) == ours.get(file.name)
        if os.path.lexists(file) and not is_ours:
            raise InputError(f"{file} is not as an export left it: move it, or change --out")


def _move_in(drafts: Path, out: Path) -> None:
    """In this order, the receipt is true of every file at any moment."""
    names = [name for name in FILES if (drafts / name).exists()]
    receipt = Receipt(format=1, sha256={name: hash_of_files(drafts / name) for name in names})
    (drafts / RECEIPT).write_text(receipt.model_dump_json(indent=2))
    _check_replaceable(out)  # again, since measuring took a while
    for name in FILES:
        (out / name).unlink(missing_ok=True)
    for name in (RECEIPT, *names):
        (drafts / name).replace(out / name)


def _save_keras(rules: Rules, model: Path, file: Path) -> None:
    from inarow.network.architecture import build_network, load_weights

    network = build_network(rules, read_card(model).settings["layers"], seed=0)
    load_weights(network, model)
    for layer in network.layers:
        layer.dtype_policy = "float32"  # whatever this processor would train in
    network.save(file)
