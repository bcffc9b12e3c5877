"""The networks of the published experiments, written as any user's architecture would be."""

from typing import Any

import numpy as np

from inarow.game.rules import Rules, reading_order
from inarow.network.architecture import keras


def policy(rules: Rules, layers: list[int]) -> keras.Model:
    """Dense layers from the cells to the moves. The loss applies the softmax."""
    board = keras.Input((rules.rows, rules.columns))
    hidden = keras.layers.Flatten()(board)
    for width in layers:
        hidden = keras.layers.Dense(width, "relu")(hidden)
    return keras.Model(board, {"logits": keras.layers.Dense(rules.moves)(hidden)})


def two_policies(rules: Rules, layers: list[int]) -> keras.Model:
    """Two such networks that share nothing: one is the first player, and one the second."""
    board = keras.Input((rules.rows, rules.columns))
    first, second = (policy(rules, layers)(board)["logits"] for _ in range(2))
    # The second player, to move, has one stone fewer than the first.
    is_second = keras.ops.sum(keras.layers.Flatten()(board), axis=1, keepdims=True) < 0
    return keras.Model(board, {"logits": keras.ops.where(is_second, second, first)})


def local_value(rules: Rules, layers: list[int]) -> keras.Model:
    """Each layer has that many units for every cell, which see the cell and its neighbours."""
    cells = np.array(reading_order(rules))
    touching = np.abs(cells[:, None] - cells).max(axis=2) <= 1
    board = keras.Input((rules.rows, rules.columns))
    hidden = keras.layers.Flatten()(board)
    for below, units in zip([1, *layers], layers, strict=False):
        hidden = SparseDense(np.kron(touching, np.ones((below, units))))(hidden)
    return keras.Model(board, {"value": keras.layers.Dense(1)(hidden)})


class SparseDense(keras.layers.Layer):
    """A ReLU layer with only the connections that `links`, of shape (inputs, units), marks."""

    def __init__(self, links: np.ndarray) -> None:
        super().__init__()
        self._links = links.astype(np.float32)
        spread = float(np.sqrt(2 / self._links.sum(axis=0).mean()))  # He's, for so few inputs
        self.kernel = self.add_weight(self._links.shape, keras.initializers.RandomNormal(0, spread))
        self.bias = self.add_weight(self._links.shape[1:], "zeros")

    def call(self, inputs: Any) -> Any:
        return keras.ops.relu(inputs @ (self.kernel * self._links) + self.bias)
