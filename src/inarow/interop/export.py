"""A model for people without inarow: ONNX and Keras files, and a card that explains them."""

import os
import tempfile
from pathlib import Path
from typing import Literal

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import BaseModel, ValidationError

from inarow import api
from inarow.evaluation.arena import MatchResult
from inarow.game.rules import Rules, name_of, rules_of
from inarow.network import features
from inarow.network.model import (
    CARD,
    GRAPH,
    WEIGHTS,
    Card,
    Model,
    read_card,
    read_checked,
    require_network,
)
from inarow.players.net import net_player
from inarow.promotion.evidence import EVIDENCE, Floor, read_evidence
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
            if _is_dense(card):
                _save_keras(rules, model, drafts / KERAS)
            else:  # no Keras file could be loaded without the network's code
                (drafts / WEIGHTS).write_bytes(read_checked(model, WEIGHTS))
            (drafts / README).write_text(model_card(rules, model), encoding="utf-8")
            _move_in(drafts, out)
    except OSError as error:
        raise InputError(f"cannot export to {out}: {error.strerror}") from error
    return [out / name for name in FILES if (out / name).exists()]


def _is_dense(card: Card) -> bool:
    is_built_in = "layers" in card.settings and not card.settings.get("architecture")
    return is_built_in and not card.is_windows


def _check_replaceable(out: Path) -> None:
    try:
        ours = Receipt.model_validate_json((out / RECEIPT).read_bytes()).sha256
        names = [*FILES]
    except OSError, ValidationError:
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


GAMES, SIMS = 200, 100


def model_card(rules: Rules, folder: Path) -> str:
    """Its text is in card.md."""
    model = Model(folder, rules)
    environment = Environment(
        loader=PackageLoader("inarow.interop", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["percent"] = "{:.1%}".format
    return environment.get_template("card.md").render(
        rules=rules,
        card=model.card,
        dense=_is_dense(model.card),
        feature_count=features.feature_count(rules),
        games=_games(rules),
        opening_plies=_opening_plies(rules),
        matches=_matches(model),
        floors=_floors(model, folder),
    )


def _matches(model: Model) -> dict[tuple[int, str], MatchResult]:
    rules = model.rules
    depth = 4 if rules.moves < 20 else 2  # deeper would take minutes on a wide board
    return {
        (sims, opponent): api.match(
            net_player(model, sims),
            opponent,
            _games(rules),
            opening_plies=_opening_plies(rules),
            game=name_of(rules),
        )
        for sims in (0, SIMS)
        for opponent in ("random", "basic", f"minimax:depth={depth}")
    }


def _floors(model: Model, folder: Path) -> list[Floor]:
    """What the gate measured, if this very model passed through it."""
    if not (folder / EVIDENCE).exists():
        return []
    evidence = read_evidence(folder)
    return evidence.floors if evidence.candidate == model.card.sha256 else []


def _games(rules: Rules) -> int:
    return GAMES if rules.cells < 100 else GAMES // 10  # where each takes ten times as long


def _opening_plies(rules: Rules) -> int:
    return min(4, rules.cells // 4)
