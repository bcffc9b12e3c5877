"""The dense network as a self-contained ONNX graph. dense.py has its formulas."""

from itertools import batched

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from inarow.game.rules import Rules, line_places
from inarow.network.compiled import Weights
from inarow.network.features import LEAN_OF_ANY, LEAN_OF_OWN, feature_count, output_count
from inarow.network.onnx_writer import Graph, are_dense_layers, float_constants

FEATURE_MATRICES = {False: 0, True: 3}  # the constants that `_features` gives Gemm, by gravity


def board_graph(rules: Rules, weights: Weights) -> bytes:
    """From plain boards. It computes the features too, so that a stored model needs no code."""
    graph = Graph()
    board, mirrored = _lean_left(graph, rules, graph.op("Flatten", "board"))
    stones = _row_sums(graph, graph.op("Abs", board))
    second = graph.op("Mod", stones, 2.0, fmod=1)
    side = graph.op("Sub", 1.0, graph.op("Mul", second, 2.0))
    outputs = _layers(graph, weights, _features(graph, rules, board, second, side))

    def part(start: int, size: int) -> str:
        return graph.op("Slice", outputs, [start], [start + size], [1])

    moves = rules.moves
    logits = _blend(graph, second, part(moves, moves), part(0, moves))
    unmirrored = graph.op("MatMul", logits, _flip(rules, moves))
    graph.op("Identity", _blend(graph, mirrored, unmirrored, logits), name="logits")
    value = graph.op("Mul", graph.op("Tanh", part(2 * moves, 1)), side)
    graph.op("Squeeze", value, [1], name="value")
    return graph.to_bytes(
        {"board": (np.float32, [rules.rows, rules.columns])},
        {"logits": (np.float32, [moves]), "value": (np.float32, [])},
    )


def weights_in(rules: Rules, content: bytes) -> Weights | None:
    """Those of which `board_graph` makes these very bytes, if there are any.

    So `dense_network` stands in for no graph but one that computes the same.
    """
    weights = float_constants(content, "Gemm")[FEATURE_MATRICES[rules.gravity] :]
    widths = [feature_count(rules), *(bias.size for bias in weights[1:-1:2]), output_count(rules)]
    is_sound = len(widths) > 2 and are_dense_layers(weights, widths)
    return weights if is_sound and board_graph(rules, weights) == content else None


def _layers(graph: Graph, weights: Weights, signal: str) -> str:
    for depth, (kernel, bias) in enumerate(batched(weights[:-2], 2, strict=True)):
        layer = graph.op("Relu", graph.op("Gemm", signal, kernel, bias))
        if depth == 0:
            signal = graph.op("Mul", layer, layer)
        else:
            signal = graph.op("Add", signal, layer) if len(kernel) == len(bias) else layer
    return graph.op("Identity", graph.op("Gemm", signal, *weights[-2:]))


def _lean_left(graph: Graph, rules: Rules, board: str) -> tuple[str, str]:
    offsets = np.tile(2.0 * np.arange(rules.columns) - (rules.columns - 1), rules.rows)[:, None]
    lean = graph.op(
        "Add",
        graph.op("MatMul", graph.op("Abs", board), LEAN_OF_ANY * offsets),
        graph.op("MatMul", graph.op("Relu", board), LEAN_OF_OWN * offsets),
    )
    mirrored = _step(graph, lean)
    flip = _flip(rules, rules.cells)
    return _blend(graph, mirrored, graph.op("MatMul", board, flip), board), mirrored


def _flip(rules: Rules, size: int) -> NDArray[np.floating]:
    """The matrix that mirrors one row, or several in reading order."""
    return np.kron(np.eye(size // rules.columns), np.eye(rules.columns)[::-1])


def _features(graph: Graph, rules: Rules, board: str, second: str, side: str) -> str:
    lines, size = _line_table(rules), rules.cells
    upward = np.eye(size, k=-rules.columns)  # moves each cell's entry to the cell above it
    columns = np.tile(np.eye(rules.columns), (rules.rows, 1))
    taken = graph.op("Abs", board)
    empty = graph.op("Sub", 1.0, taken)
    playable = empty
    if rules.gravity:
        supported = graph.op("Gemm", taken, upward, 1 - upward.sum(axis=0))
        playable = graph.op("Mul", supported, empty)

    colours = graph.op("Mul", board, side)
    stones = graph.op("Relu", colours), graph.op("Relu", graph.op("Neg", colours))
    counts = [graph.op("MatMul", plane, lines) for plane in stones]
    planes, completing = [], []
    for ours, theirs in ((0, 1), (1, 0)):
        held = graph.op("Sub", counts[ours], graph.op("Mul", counts[theirs], float(rules.k)))
        one, two, all_but_one = (_step(graph, held, least) for least in (1, 2, rules.k - 1))
        completing.append(graph.op("Min", graph.op("MatMul", all_but_one, lines.T), empty))
        planes += [stones[ours], completing[-1], one, two]

    wins = graph.op("Mul", _blend(graph, second, *reversed(completing)), playable)
    threats = _blend(graph, second, *completing)
    blocks = graph.op("Mul", threats, playable)
    blocks_missed = graph.op("Sub", _row_sums(graph, blocks), blocks)
    dangers = graph.op("Gemm", threats, upward.T, blocks_missed) if rules.gravity else blocks_missed
    safe = graph.op("Relu", graph.op("Sub", playable, dangers))
    by_move = [graph.op("MatMul", x, columns) if rules.gravity else x for x in (wins, safe)]
    return graph.op("Concat", second, *by_move, playable, *planes, axis=1)


def _line_table(rules: Rules) -> NDArray[np.float64]:
    """Shape (cells, lines): 1 where the cell lies on the line."""
    return np.ascontiguousarray(np.eye(rules.cells)[line_places(rules)].sum(axis=1).T)


def _step(graph: Graph, whole_numbers: str, least: int = 1) -> str:
    return graph.op("HardSigmoid", whole_numbers, alpha=1.0, beta=1.0 - least)


def _row_sums(graph: Graph, table: str) -> str:
    return graph.op("ReduceSum", table, [1])


def _blend(graph: Graph, flag: str, if_set: str, otherwise: str) -> str:
    return graph.op("Where", graph.op("Cast", flag, to=TensorProto.BOOL), if_set, otherwise)
