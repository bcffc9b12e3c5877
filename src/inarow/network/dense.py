"""The dense network, as it plays. features.py has its inputs and outputs.

    first layer   relu(W x + b) ** 2, since a square holds the products of the features, and threats
                  matter in pairs
    other layers  relu(W x + b), plus x if that has the same width
    outputs       W x + b

Nine in ten features are 0, and so are most outputs of a ReLU. So a layer adds up only those rows
of its matrix whose input is not.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.bits import CellSets
from inarow.game.positions import Floats, Positions
from inarow.game.rules import Rules, line_cells
from inarow.network.compiled import CompiledNetwork, Weights
from inarow.network.features import Indices, feature_list, read_outputs
from inarow.network.vectors import LANES, filled, maximum, pack_layers, read, write
from inarow.support.jit import inline, kernel


class Packed(NamedTuple):
    lines: CellSets
    layers: Floats  # these two as `pack_layers` gives them
    shapes: NDArray[np.int64]

    @kernel
    def evaluate(self, rules: Rules, positions: Positions) -> tuple[Floats, Floats]:
        lines, layers, shapes = self
        features, starts, mirrored, second = feature_list(rules, lines, positions)
        signals = first_layer(layers, shapes[0, 0], shapes[0, 1], features, starts)
        for depth in range(1, len(shapes)):
            layers = layers[shapes[depth - 1, 0] * shapes[depth - 1, 1] :]
            signals = _later_layer(layers, shapes, depth, signals)
        return read_outputs(rules, second, mirrored, signals)


def dense_network(rules: Rules, weights: Weights) -> CompiledNetwork:
    """The quick way to run `board_graph` of the same weights: each layer's kernel and bias."""
    return CompiledNetwork(rules, Packed(line_cells(rules), *pack_layers(weights)))


@kernel
def first_layer(
    matrix: Floats, rows: int, width: int, features: Indices, starts: Indices
) -> Floats:
    outputs = np.empty((len(starts) - 1, width), np.float32)
    for lane in range(0, width, LANES):
        for i in range(len(outputs)):
            vector = read(matrix, lane * rows + (rows - 1) * LANES)
            for j in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
                vector = vector + read(matrix, lane * rows + features[j] * LANES)
            vector = maximum(vector, filled(0))
            write(outputs, i * width + lane, vector * vector)
    return outputs


@kernel
def _later_layer(matrix: Floats, shapes: NDArray[np.int64], depth: int, inputs: Floats) -> Floats:
    rows, width, is_hidden = shapes[depth, 0], shapes[depth, 1], depth < len(shapes) - 1
    outputs = np.empty((len(inputs), width), np.float32)
    nonzero, sizes = np.empty(inputs.shape, np.uint32), np.empty(len(inputs), np.int64)
    for i in range(len(inputs)):
        sizes[i] = _list_nonzero(inputs[i], nonzero[i])
    for lane in range(0, width, LANES):
        for i in range(len(inputs)):
            vector = read(matrix, lane * rows + (rows - 1) * LANES)
            for j in range(sizes[i]):
                row = nonzero[i, j]
                vector = vector + filled(inputs[i, row]) * read(matrix, lane * rows + row * LANES)
            if is_hidden:
                vector = maximum(vector, filled(0))
                if shapes[depth + 1, 0] == rows:
                    vector = vector + read(inputs, i * width + lane)
            write(outputs, i * width + lane, vector)
    return outputs


@inline
def _list_nonzero(signal: Floats, out: NDArray[np.uint32]) -> int:
    size = np.uint64(0)
    for i in range(len(signal)):
        out[size] = i
        size += np.uint64(signal[i] > 0)
    return np.int64(size)  # type: ignore[return-value]
