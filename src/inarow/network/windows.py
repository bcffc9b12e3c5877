"""The window network, for large boards, as it plays: in Numba, and as an ONNX graph.

    cell        relu(the sum of the table's rows for the cell's four codes)
    pooled      the sum of all cells times SUM_SCALE, and their maximum
    query, v    dense layers on `pooled`
    logit       cell · query, or FAR for a cell that window_codes.py leaves out
    value       tanh(v)

No weight belongs to a place on the board, so all symmetries hold by construction.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray

from inarow.game.bitboards import NEAR
from inarow.game.positions import Floats, Positions, stones_of
from inarow.game.rules import Rules
from inarow.network.onnx_writer import Graph
from inarow.network.vectors import LANES, filled, maximum, read, total, write
from inarow.network.window_codes import (
    CODES,
    EDGE,
    FIELDS,
    MOVE,
    NO_MOVE,
    Coding,
    code_features,
    coding_of,
    list_cells,
)
from inarow.search.puct import Batch, RootStats, SearchSettings, run_round
from inarow.search.tree import EvaluationCache
from inarow.search.windows import DIRECTIONS, MOST_K
from inarow.support.jit import inline, kernel

SUM_SCALE = 1 / 16
FAR = -1000.0
MOST_UNSEEN = 100  # evaluations between two calls from Python, which may watch a clock
WEIGHTS = "weights_"  # starts their names in the graph

# The table, and then each dense layer's kernel and bias. The last gives the query and then v.
Weights = Sequence[Floats]


class Packed(NamedTuple):
    """The weights for the kernel, with each row padded to whole vectors."""

    coding: Coding
    table: Floats
    layers: Floats  # their matrices end to end, each with its bias as the last row
    shapes: NDArray[np.int64]  # (layers, 2)
    channels: int


class WindowNetwork:
    """The quick way to run `window_graph` of the same weights."""

    def __init__(self, rules: Rules, weights: Weights) -> None:
        table, first, *rest = weights
        # The sums and the maxima are each padded as the table is.
        first = np.vstack([_padded(half.T).T for half in np.split(first, 2)])
        dense = [first, *rest]
        layers = [_padded(np.vstack(dense[i : i + 2])) for i in range(0, len(dense), 2)]
        shapes = np.array([layer.shape for layer in layers])
        joined = np.concatenate([layer.ravel() for layer in layers])
        self._rules = rules
        self._packed = Packed(coding_of(rules), _padded(table), joined, shapes, table.shape[1])

    def evaluate(self, positions: Positions) -> tuple[Floats, Floats]:
        return _evaluate(self._rules, self._packed, positions)

    def rounds(self, *arguments: Any) -> int:
        """For a search of one position, going back to Python would take most of the time."""
        return _rounds(self._packed, *arguments)


def _padded(matrix: Floats) -> Floats:
    return np.ascontiguousarray(np.pad(matrix, [(0, 0), (0, -matrix.shape[1] % LANES)]))


@kernel
def _rounds(
    packed: Packed,
    rules: Rules,
    settings: SearchSettings,
    batch: Batch,
    cache: EvaluationCache,
    positions: Positions,
    logits: Floats,
    values: Floats,
    stats: RootStats,
) -> int:
    evaluated = 0
    while True:
        waiting = run_round(rules, settings, batch, cache, positions, logits, values, stats)
        evaluated += waiting
        if not waiting or evaluated > MOST_UNSEEN:
            return waiting
        logits, values = _evaluate(rules, packed, batch.leaves[:waiting])


@kernel
def _evaluate(rules: Rules, packed: Packed, positions: Positions) -> tuple[Floats, Floats]:
    coding, table, layers, shapes, channels = packed
    logits = np.full((len(positions), rules.moves), FAR, np.float32)
    values = np.empty(len(positions), np.float32)
    lines, width = np.empty_like(coding.blank), table.shape[1]
    cells = np.empty((rules.rows * rules.columns, FIELDS), np.int32)
    hidden = np.empty((len(cells), width), np.float32)
    signals = np.empty((len(shapes) + 1, shapes.max()), np.float32)  # each layer's input
    for i in range(len(positions)):
        own, other = stones_of(positions, i)
        size = list_cells(rules, coding, own, other, lines, cells)
        _pool(table, cells[:size], hidden, signals)
        _dense_layers(layers, shapes, signals)
        values[i] = np.tanh(signals[-1, channels])
        query = len(shapes) * signals.shape[1]
        for cell in range(size):
            products = filled(0)
            for lane in range(0, width, LANES):
                part = read(hidden, cell * width + lane)
                products = products + part * read(signals, query + lane)
            if cells[cell, MOVE] != NO_MOVE:
                logits[i, cells[cell, MOVE]] = total(products)
    return logits, values


@inline
def _pool(table: Floats, cells: NDArray[np.int32], hidden: Floats, pooled: Floats) -> None:
    width = table.shape[1]
    for lane in range(0, width, LANES):
        sums = tops = filled(0)
        for cell in range(len(cells)):
            vector = read(table, cells[cell, CODES] * width + lane)
            for field in range(CODES + 1, FIELDS):
                vector = vector + read(table, cells[cell, field] * width + lane)
            vector = maximum(vector, filled(0))
            write(hidden, cell * width + lane, vector)
            sums, tops = sums + vector, maximum(tops, vector)
        write(pooled, lane, sums * filled(SUM_SCALE))
        write(pooled, width + lane, tops)


@inline
def _dense_layers(layers: Floats, shapes: NDArray[np.int64], signals: Floats) -> None:
    start = 0
    for depth in range(len(shapes)):
        inputs, width = shapes[depth, 0] - 1, shapes[depth, 1]
        for lane in range(0, width, LANES):
            vector = read(layers, start + inputs * width + lane)
            for i in range(inputs):
                vector = vector + filled(signals[depth, i]) * read(layers, start + i * width + lane)
            if depth < len(shapes) - 1:
                vector = maximum(vector, filled(0))
            write(signals, (depth + 1) * signals.shape[1] + lane, vector)
        start += (inputs + 1) * width


def window_graph(rules: Rules, weights: Weights) -> bytes:
    graph, channels = Graph(), weights[0].shape[1]
    op = graph.op
    table, *dense = (graph.weights(f"{WEIGHTS}{i}", array) for i, array in enumerate(weights))
    board = op("Unsqueeze", "board", [1])
    counted, playable = (op("Flatten", plane) for plane in _cells_that_count(graph, rules, board))
    hidden = op("ReduceSum", op("Gather", table, _codes(graph, rules, board)), [1], keepdims=0)
    hidden = op("Mul", op("Relu", hidden), op("Unsqueeze", counted, [2]))
    sums, tops = (op(kind, hidden, [1], keepdims=0) for kind in ("ReduceSum", "ReduceMax"))
    signal = op("Concat", op("Mul", sums, SUM_SCALE), tops, axis=1)
    for i in range(0, len(dense), 2):
        signal = op("Gemm", op("Relu", signal), *dense[i : i + 2])
    query = op("Unsqueeze", op("Slice", signal, [0], [channels], [1]), [2])
    logits = op("Flatten", op("MatMul", hidden, query))
    logits = op("Where", op("Greater", playable, 0.0), logits, FAR)
    by_move = op("Reshape", logits, [0, rules.cells // rules.moves, rules.moves])
    op("ReduceMax", by_move, [1], keepdims=0, name="logits")
    op("Tanh", op("Gather", signal, channels, axis=1), name="value")
    return graph.to_bytes(
        {"board": (np.float32, [rules.rows, rules.columns])},
        {"logits": (np.float32, [rules.moves]), "value": (np.float32, [])},
    )


def _cells_that_count(graph: Graph, rules: Rules, board: str) -> tuple[str, str]:
    """As `list_cells` has them, and those of them that are playable."""
    op = graph.op
    taken = op("Abs", board)
    empty = op("Sub", 1.0, taken)
    near = op("MaxPool", taken, kernel_shape=[2 * NEAR + 1] * 2, pads=[NEAR] * 4)
    if not rules.gravity:
        counted = op("Mul", empty, op("Max", near, op("Sub", 1.0, op("GlobalMaxPool", taken))))
        return counted, counted
    floored = op("Pad", taken, [0, 0, 0, 0, 0, 0, 1, 0], 1.0)
    supported = op("Slice", floored, [1], [rules.rows + 1], [2])
    return op("Mul", empty, op("Max", near, supported)), op("Mul", empty, supported)


def _codes(graph: Graph, rules: Rules, board: str) -> str:
    """Shape (n, directions, cells). A convolution reads each half as a number in base 4."""
    op, coding, reach = graph.op, coding_of(rules), rules.k - 1
    states = op("Max", board, op("Mul", board, -2.0))
    states = op("Pad", states, [0, 0, reach, reach] * 2, float(EDGE))
    halves, steps = [], np.arange(1, rules.k)
    for way in (steps, -steps):
        digits = np.zeros((len(DIRECTIONS), 1, 2 * reach + 1, 2 * reach + 1))
        for direction, (down, right) in enumerate(DIRECTIONS):
            digits[direction, 0, reach + down * way, reach + right * way] = 4 ** (steps - 1)
        numbers = op("Cast", op("Conv", states, digits), to=onnx.TensorProto.INT32)
        halves.append(op("Gather", coding.ahead.astype(np.int32), numbers))
    count = np.int32(coding.codes.shape[1])
    starts = count**2 * np.arange(len(DIRECTIONS), dtype=np.int32)[:, None, None]
    places = op("Add", op("Add", op("Mul", halves[0], count), halves[1]), starts)
    codes = op("Gather", coding.codes.astype(np.int32).ravel(), places)
    return op("Reshape", codes, [0, len(DIRECTIONS), rules.cells])


def weights_in(rules: Rules, content: bytes) -> Weights | None:
    """Those of which `window_graph` makes these very bytes, if there are any.

    So `WindowNetwork` stands in for no graph but one that computes the same.
    """
    try:
        tensors = onnx.load_model_from_string(content).graph.initializer
        weights = [
            np.frombuffer(tensor.raw_data, np.float32).reshape(tensor.dims)
            for tensor in tensors
            if tensor.name.startswith(WEIGHTS)
        ]
    except Exception:  # the errors of onnx and protobuf have no narrower base
        return None
    if rules.k > MOST_K or len(weights) < 3 or not all(w.ndim and w.size for w in weights):
        return None
    # The kernel checks no bounds, and its maximum would hide a NaN.
    channels = weights[0].shape[-1]
    widths = [2 * channels, *(len(bias) for bias in weights[2:-1:2]), channels + 1]
    shapes: list[tuple[int, ...]] = [(len(code_features(rules)), channels)]
    for inputs, outputs in pairwise(widths):
        shapes += [(inputs, outputs), (outputs,)]
    is_sound = [w.shape for w in weights] == shapes and all(np.isfinite(w).all() for w in weights)
    return weights if is_sound and window_graph(rules, weights) == content else None
