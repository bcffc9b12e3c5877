"""Making a model folder of an ONNX graph that was trained elsewhere."""

from pathlib import Path

import numpy as np

from inarow.game.rules import Rules, name_of
from inarow.network.model import GRAPH, WEIGHTS, Card, write_card
from inarow.network.session import Session
from inarow.support.errors import InputError
from inarow.support.files import scratch_folder


def is_onnx(source: str) -> bool:
    return source.lower().endswith(".onnx")


def import_onnx(rules: Rules, file: Path) -> Path:
    import onnx

    try:
        graph = onnx.load(file).SerializeToString()  # with any weights that lie beside it
    except Exception as error:  # the errors of onnx and protobuf have no narrower base
        raise InputError(f"cannot read {file} as ONNX: {error}") from error
    return import_graph(rules, graph, str(file))


def import_graph(rules: Rules, graph: bytes, name: str, weights: bytes = b"") -> Path:
    """A temporary model folder, if the graph keeps the contract in docs/formats.md."""
    boards = np.zeros((3, rules.rows, rules.columns), np.float32)
    boards[1:, -1, 0], boards[2, -1, 1] = (-1, 1), -1
    contract = (
        f"on {name_of(rules)}, {name} must take a float32 `board` (n, {rules.rows}, "
        f"{rules.columns}), and give `logits` (n, {rules.moves}) and then `value` (n,) from -1 to 1"
    )
    try:
        outputs = Session(graph).run(board=boards)
    except Exception as error:  # ONNX Runtime's errors have no narrower base
        raise InputError(f"{contract}, but: {' '.join(str(error).split())}") from error
    found = [f"{output.dtype} {output.shape}" for output in map(np.asarray, outputs)]
    if found != [f"float32 (3, {rules.moves})", "float32 (3,)"]:
        raise InputError(f"{contract}, but for 3 boards it gives {' and '.join(found)}")
    if np.abs(outputs[1]).max() > 1.001:
        raise InputError(f"{contract}, but its values are {outputs[1]}")

    folder = scratch_folder()
    (folder / GRAPH).write_bytes(graph)
    (folder / WEIGHTS).write_bytes(weights)
    unknown: dict = {"features": 0, "seed": 0, "generation": 0, "games": 0, "games_sha256": ""}
    card = Card(game=name_of(rules), method="imported", parent=None, settings={}, **unknown)
    write_card(card, folder, [GRAPH, WEIGHTS])
    return folder
