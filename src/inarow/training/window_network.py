"""The window network in Keras, to be fitted. network/windows.py has its formulas."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.game.positions import Floats
from inarow.game.rules import Rules
from inarow.network.architecture import HEAD, keras, tf
from inarow.network.compiled import Weights
from inarow.network.window_codes import FIELDS, MOVE, NO_MOVE, cell_list, code_features, coding_of
from inarow.network.window_graph import window_graph
from inarow.network.windows import PARTS, window_network
from inarow.search.puct import Evaluate
from inarow.search.windows import check_windows
from inarow.settings.schema import TrainingSettings
from inarow.training.examples import Examples
from inarow.training.window_layers import hidden_and_pooled, move_logits

CODE_UNITS = 64


class WindowModel(keras.Model):
    """Takes the `cell_list` of some positions and its own `table`, and gives their logits and v."""

    def __init__(self, rules: Rules, channels: int, widths: list[int]) -> None:
        super().__init__(name="windows")
        dense, scaled = keras.layers.Dense, keras.initializers.VarianceScaling
        self._features, self._moves = tf.constant(code_features(rules)), rules.moves
        # A small network fills the table, so that rare codes learn from those like them.
        self.coder = dense(CODE_UNITS, "relu", name="codes")
        self.parts = [
            dense(channels, kernel_initializer=scaled(0.25), name=f"part_{p}") for p in PARTS
        ]
        self.trunk = [dense(width, "relu", name=f"dense_{i}") for i, width in enumerate(widths)]
        self.trunk.append(dense(channels + 1, kernel_initializer=scaled(0.01), name=HEAD))
        self([tf.zeros((1, FIELDS), tf.int32), tf.range(2)], self.table())

    def table(self) -> Any:
        units = self.coder(self._features)
        return tf.stack([part(units) for part in self.parts], axis=1)

    def call(self, cells: Any, table: Any) -> tuple[Any, Any]:
        hidden, signal = hidden_and_pooled(table, *cells)
        for layer in self.trunk:
            signal = layer(signal)
        return move_logits(self._moves, hidden, signal[:, :-1], *cells), signal[:, -1]


class FittedWindows:
    input_spec = tf.TensorSpec((None, FIELDS), tf.int32), tf.TensorSpec((None,), tf.int32)

    def __init__(self, rules: Rules, settings: TrainingSettings, seed: int) -> None:
        check_windows(rules)
        keras.utils.set_random_seed(seed)
        self._rules, self.model = rules, WindowModel(rules, settings.channels, settings.layers)

    def as_seen(self, examples: Examples) -> tuple[tuple[NDArray, NDArray], Floats, Floats]:
        cells, starts = cell_list(self._rules, coding_of(self._rules), examples.positions)
        moves = cells[:, MOVE]
        owners = np.arange(len(examples.values)).repeat(np.diff(starts))
        shares = examples.policies[owners, moves] * (moves != NO_MOVE)
        # A lost position's policy is spread over the cells that the network leaves out too.
        is_useful = np.add.reduceat(shares, starts[:-1]) == examples.policies.sum(axis=1)
        return (cells, starts), examples.probabilities() * is_useful[:, None], examples.values

    def heads(self, slices: Sequence[Any], training: bool) -> Iterator[tuple[Any, Any]]:
        table = self.model.table()
        return (self.model(cells, table) for cells in slices)

    def copy_to_play(self) -> Evaluate:
        return window_network(self._rules, self._weights())

    def graph(self) -> bytes:
        return window_graph(self._rules, self._weights())

    def _weights(self) -> Weights:
        dense = (array for layer in self.model.trunk for array in layer.get_weights())
        return [np.asarray(self.model.table()), *dense]
