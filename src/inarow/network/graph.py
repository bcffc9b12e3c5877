"""Writing the dense network as an ONNX graph: a self-contained one to store, or an 8-bit one.

Keras's own exporter takes a third of a second and has no 8-bit form, and training needs a fresh
8-bit graph for every generation.
"""

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from inarow.game.positions import Positions
from inarow.game.rules import Rules, line_places
from inarow.network.architecture import keras
from inarow.network.features import (
    LEAN_OF_ANY,
    LEAN_OF_OWN,
    QuickNetwork,
    encode,
    feature_count,
    output_count,
)
from inarow.network.onnx_writer import Graph

# Processors without VNNI instructions add two products in 16 bits, which 255 * 63 * 2 fits.
TOP_INPUT, TOP_WEIGHT = 255, 63


def write_network(
    graph: Graph, network: keras.Model, features: str, sample: NDArray | None = None
) -> str:
    """Given a sample of features to measure ranges on, dense layers use 8-bit integers."""
    names = {network.input.name: features}
    tops = {} if sample is None else _input_tops(network, sample)
    for layer in network.layers[1:]:
        inputs = [names[tensor.name] for tensor in keras.tree.flatten(layer.input)]
        if not isinstance(layer, keras.layers.Dense):
            kind = {keras.layers.Add: "Add", keras.layers.Multiply: "Mul"}[type(layer)]
            names[layer.output.name] = graph.op(kind, *inputs)
            continue
        if sample is None:
            output = graph.op("Gemm", *inputs, *layer.get_weights())
        elif inputs == [features]:
            # These inputs are 0 or 1, which leaves the weights all eight bits.
            output = _integer_product(graph, features, 1.0, 127, *layer.get_weights())
        else:
            step = max(tops[layer.name], 1e-6) / TOP_INPUT
            levels = graph.op("QuantizeLinear", *inputs, step, np.uint8(0))
            output = _integer_product(graph, levels, step, TOP_WEIGHT, *layer.get_weights())
        activation = {"relu": "Relu", "linear": "Identity"}[layer.activation.__name__]
        names[layer.output.name] = graph.op(activation, output)
    return names[network.output.name]


def _input_tops(network: keras.Model, sample: NDArray) -> dict[str, float]:
    """Nearly the largest input of each dense layer. No input is negative, thanks to ReLU."""
    dense = [layer for layer in network.layers if isinstance(layer, keras.layers.Dense)]
    probe = keras.Model(network.input, {layer.name: layer.input for layer in dense})
    seen = probe(sample.astype(np.float32))
    return {name: float(np.quantile(np.float32(x), 0.9999)) for name, x in seen.items()}


def _integer_product(
    graph: Graph, levels: str, step: float, top: int, kernel: NDArray, bias: NDArray
) -> str:
    steps = np.maximum(np.abs(kernel).max(axis=0), 1e-9) / top
    weights = np.rint(kernel / steps).astype(np.int8)
    inputs = levels, weights, step, steps, "", "", bias
    return graph.op("MatMulIntegerToFloat", *inputs, domain="com.microsoft")


def board_graph(rules: Rules, network: keras.Model) -> bytes:
    """From plain boards. It computes the features too, so that a stored model needs no code."""
    graph = Graph()
    board, mirrored = _lean_left(graph, rules, graph.op("Flatten", "board"))
    stones = _row_sums(graph, graph.op("Abs", board))
    second = graph.op("Mod", stones, 2.0, fmod=1)
    side = graph.op("Sub", 1.0, graph.op("Mul", second, 2.0))
    outputs = write_network(graph, network, _features(graph, rules, board, second, side))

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


def quick_network(rules: Rules, network: keras.Model, sample: Positions) -> QuickNetwork:
    """A copy of the network as it is now. It is accurate on positions like the sample."""
    graph = Graph()
    outputs = write_network(graph, network, "features", encode(rules, sample).features)
    inputs = {"features": (np.uint8, [feature_count(rules)])}
    shapes = {outputs: (np.float32, [output_count(rules)])}
    return QuickNetwork(rules, graph.to_bytes(inputs, shapes))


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
