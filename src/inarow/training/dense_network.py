"""The dense network in Keras, to be fitted. network/dense.py has its formulas.

Its first layer runs the kernel that plays, which passes over the features that are 0.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.game.bitboards import mirror_move
from inarow.game.positions import Floats
from inarow.game.rules import Rules, line_cells
from inarow.network.architecture import FAST_FLOAT, SQUARE, build_network, call_kernel, keras, tf
from inarow.network.dense import dense_network, first_layer
from inarow.network.features import Indices, feature_list
from inarow.network.graph import board_graph
from inarow.network.vectors import LANES, add_to, read
from inarow.search.constant_rules import ConstantRules
from inarow.search.puct import Evaluate
from inarow.settings.schema import TrainingSettings
from inarow.support.jit import kernel
from inarow.training.examples import Examples


class FittedDense:
    """Sees the features of network/features.py, and values positions for the first player."""

    input_spec = *[tf.TensorSpec((None,), tf.int32)] * 2, tf.TensorSpec((None,), tf.bool)

    def __init__(self, rules: Rules, settings: TrainingSettings, seed: int) -> None:
        self._rules, self.model = rules, build_network(rules, settings.layers, seed)
        self._later_layers = keras.Model(self.model.get_layer(SQUARE).output, self.model.output)

    def as_seen(self, examples: Examples) -> tuple[tuple[NDArray, ...], Floats, Floats]:
        rules = ConstantRules(self._rules)
        listed = feature_list(rules, line_cells(self._rules), examples.positions)
        policies = _policies_as_seen(rules, listed.mirrored, examples.policies)
        values = np.where(listed.second, -examples.values, examples.values)
        return (listed.features, listed.starts, listed.second), policies, values

    def heads(self, slices: Sequence[Any], training: bool) -> Iterator[tuple[Any, Any]]:
        weights, bias = self.model.weights[:2]
        inputs, width = weights.shape
        matrix = tf.pad(tf.concat([weights, bias[None]], 0), [(0, 0), (0, -width % LANES)])
        packed = tf.transpose(tf.reshape(matrix, (inputs + 1, -1, LANES)), (1, 0, 2))
        for features, starts, second in slices:
            hidden = _first_layer(packed, features, starts)
            hidden = hidden[:, :width] if width % LANES else hidden
            outputs = tf.cast(self._later_layers(tf.cast(hidden, FAST_FLOAT)), tf.float32)
            as_first, as_second, value = tf.split(outputs, [self._rules.moves] * 2 + [1], axis=1)
            yield tf.where(second[:, None], as_second, as_first), value[:, 0]

    def copy_to_play(self) -> Evaluate:
        return dense_network(self._rules, self.model.get_weights())

    def graph(self) -> bytes:
        return board_graph(self._rules, self.model.get_weights())


def _first_layer(packed: Any, features: Any, starts: Any) -> Any:
    columns, rows, _ = packed.shape

    def forward(matrix: Floats, features: Indices, starts: Indices) -> Floats:
        return first_layer(matrix, rows, columns * LANES, features, starts)

    @tf.custom_gradient
    def operation(packed: Any) -> Any:
        (outputs,) = call_kernel(forward, [packed, features, starts], 1)
        outputs.set_shape([None, columns * LANES])

        def gradient(upstream: Any) -> Any:
            given = [features, starts, outputs, upstream]
            (result,) = call_kernel(lambda *arrays: _backward(rows, *arrays), given, 1)
            return tf.reshape(result, packed.shape)

        return outputs, gradient

    return operation(packed)


@kernel
def _backward(
    rows: int, features: Indices, starts: Indices, outputs: Floats, of_outputs: Floats
) -> Floats:
    """The packed matrix's gradient. A name with `of_` is the gradient of what follows."""
    width = outputs.shape[1]
    of_sums = np.float32(2) * np.sqrt(outputs) * of_outputs
    of_matrix = np.zeros(rows * width, np.float32)
    for lane in range(0, width, LANES):
        for i in range(len(outputs)):
            vector = read(of_sums, i * width + lane)
            add_to(of_matrix, lane * rows + (rows - 1) * LANES, vector)
            for j in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
                add_to(of_matrix, lane * rows + features[j] * LANES, vector)
    return of_matrix


@kernel
def _policies_as_seen(rules: Rules, mirrored: NDArray[np.bool_], policies: NDArray) -> Floats:
    """Probabilities for the board that the network sees, from weights for the real one."""
    seen = np.empty(policies.shape, np.float32)
    for i in range(len(policies)):
        total = np.float32(policies[i].sum())
        for move in range(rules.moves):
            seen[i, mirror_move(rules, move) if mirrored[i] else move] = policies[i, move] / total
    return seen
