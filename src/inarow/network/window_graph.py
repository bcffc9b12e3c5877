"""The window network as a self-contained ONNX graph. windows.py has its formulas."""

from itertools import product

import numpy as np
import onnx

from inarow.game.bitboards import NEAR
from inarow.game.positions import Floats
from inarow.game.rules import Rules
from inarow.network.compiled import Weights
from inarow.network.onnx_writer import Graph, are_dense_layers, float_constants
from inarow.network.vectors import LANES
from inarow.network.window_codes import EDGE, code_features, coding_of, lines_through
from inarow.network.windows import DECAY, FAR, PARTS, SUM_SCALE
from inarow.search.windows import DIRECTIONS, MOST_K

WEIGHTS = "weights_"  # starts their names in the graph


def window_graph(rules: Rules, weights: Weights) -> bytes:
    graph, channels = Graph(), weights[0].shape[-1]
    op = graph.op
    table, *dense = (graph.weights(f"{WEIGHTS}{i}", array) for i, array in enumerate(weights))
    board = op("Unsqueeze", "board", [1])
    counted, playable = (op("Flatten", plane) for plane in _cells_that_count(graph, rules, board))
    rows, counted = op("Gather", table, _codes(graph, rules, board)), op("Unsqueeze", counted, [2])

    def cell_vectors(by_direction: str) -> str:
        return op("Mul", op("Relu", op("ReduceSum", by_direction, [1], keepdims=0)), counted)

    first, send, take, second = (op("Gather", rows, part, axis=3) for part in PARTS)
    leaving = op("Mul", op("Unsqueeze", cell_vectors(first), [1]), send)
    arriving = op("MatMul", _decays(rules), leaving)
    hidden = cell_vectors(op("Add", second, op("Mul", arriving, take)))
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


def _decays(rules: Rules) -> Floats:
    """Shape (directions, cells, cells): how much of what one cell sends arrives at another."""
    through = lines_through.py_func  # type: ignore[attr-defined]
    cells = product(reversed(range(rules.rows)), range(rules.columns))
    lines, places = np.array([through(*cell) for cell in cells]).T
    distances = np.abs(places[:, None] - places[:, :, None])
    return ((lines[:, None] == lines[:, :, None]) & (distances > 0)) * DECAY**distances


def weights_in(rules: Rules, content: bytes) -> Weights | None:
    """Those of which `window_graph` makes these very bytes, if there are any.

    So `window_network` stands in for no graph but one that computes the same.
    """
    weights = float_constants(content, prefix=WEIGHTS)
    if rules.k > MOST_K or len(weights) < 3 or weights[0].ndim != 3:
        return None
    table, channels = weights[0], weights[0].shape[-1]
    widths = [2 * channels, *(bias.size for bias in weights[2:-1:2]), channels + 1]
    is_sound = table.shape[:2] == (len(code_features(rules)), len(PARTS)) and channels % LANES == 0
    is_sound &= np.isfinite(table).all() and are_dense_layers(weights[1:], widths)
    return weights if is_sound and window_graph(rules, weights) == content else None
