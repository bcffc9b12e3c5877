"""The window network in Keras, to be fitted. network/windows.py has its formulas."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.game.positions import Floats, Positions
from inarow.game.rules import Rules
from inarow.network.architecture import HEAD, keras, tf
from inarow.network.window_codes import (
    CODES,
    FIELDS,
    MOVE,
    NO_MOVE,
    POSITION,
    cell_list,
    code_features,
    coding_of,
)
from inarow.network.windows import FAR, SUM_SCALE, Weights, WindowNetwork, window_graph
from inarow.search.puct import Evaluate
from inarow.search.windows import check_windows
from inarow.settings.schema import TrainingSettings
from inarow.training.examples import Examples

CODE_UNITS = 64


class WindowModel(keras.Model):
    """Takes the cells of all positions as one list, and gives each one's logit and each v."""

    def __init__(self, rules: Rules, channels: int, widths: list[int]) -> None:
        super().__init__(name="windows")
        dense, scaled = keras.layers.Dense, keras.initializers.VarianceScaling
        self._features = tf.constant(code_features(rules))
        # A small network fills the table, so that rare codes learn from those like them.
        self.coder = [
            dense(CODE_UNITS, "relu", name="codes"),
            dense(channels, kernel_initializer=scaled(0.25), name="table"),
        ]
        self.trunk = [dense(width, "relu", name=f"dense_{i}") for i, width in enumerate(widths)]
        self.trunk.append(dense(channels + 1, kernel_initializer=scaled(0.01), name=HEAD))
        self(tf.zeros((1, FIELDS), tf.int32))

    def table(self) -> Any:
        return self.coder[1](self.coder[0](self._features))

    def call(self, cells: Any) -> tuple[Any, Any]:
        owners = cells[:, POSITION]
        hidden = _cell_vectors(self.table(), cells[:, CODES:])
        sums = tf.math.segment_sum(hidden, owners)
        signal = tf.concat([sums * SUM_SCALE, tf.math.segment_max(hidden, owners)], axis=1)
        for layer in self.trunk:
            signal = layer(signal)
        return tf.reduce_sum(hidden * tf.gather(signal[:, :-1], owners), axis=1), signal[:, -1]


def _cell_vectors(table: Any, codes: Any) -> Any:
    return tf.nn.relu(tf.add_n([tf.gather(table, codes[:, i]) for i in range(4)]))


class FittedWindows:
    input_spec = tf.TensorSpec((None, FIELDS), tf.int32)

    def __init__(self, rules: Rules, settings: TrainingSettings, seed: int) -> None:
        check_windows(rules)
        keras.utils.set_random_seed(seed)
        self._rules, self.model = rules, WindowModel(rules, settings.channels, settings.layers)

    def as_seen(self, examples: Examples) -> tuple[NDArray, Floats, Floats]:
        cells = cell_list(self._rules, coding_of(self._rules), examples.positions)
        unseen, moves = examples.policies.copy(), cells[cells[:, MOVE] != NO_MOVE]
        unseen[moves[:, POSITION], moves[:, MOVE]] = 0
        # Above all that is a lost position's policy, which is spread over the whole board.
        is_useful = ~unseen.any(axis=1, keepdims=True)
        return cells, examples.probabilities() * is_useful, examples.values

    def heads(self, inputs: Any, training: bool) -> tuple[Any, Any]:
        scores, value = self.model(inputs)
        # Cells with no move go into a first column, which is dropped.
        places, shape = inputs[:, :CODES] - [0, NO_MOVE], [tf.size(value), self._rules.moves + 1]
        is_seen = tf.scatter_nd(places, tf.ones_like(scores), shape) > 0
        return tf.where(is_seen, tf.scatter_nd(places, scores, shape), FAR)[:, 1:], value

    def copy_to_play(self, sample: Positions) -> Evaluate:
        return WindowNetwork(self._rules, self._weights()).evaluate

    def graph(self) -> bytes:
        return window_graph(self._rules, self._weights())

    def _weights(self) -> Weights:
        dense = (array for layer in self.model.trunk for array in layer.get_weights())
        return [np.asarray(self.model.table()), *dense]
