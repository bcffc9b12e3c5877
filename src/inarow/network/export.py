"""Between a Keras network and the forms in which it plays and is stored."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inarow.game.positions import Positions
from inarow.game.rules import Rules
from inarow.network import features
from inarow.network.inference import QuickNetwork
from inarow.network.model import GRAPH, WEIGHTS, Card, read_card, read_checked, write_card
from inarow.network.onnx_writer import Graph, write_network
from inarow.network.tensorflow import keras
from inarow.support.errors import InputError


def quick_network(rules: Rules, network: keras.Model, sample: Positions) -> QuickNetwork:
    """A copy of the network as it is now. It is accurate on positions like the sample."""
    graph = Graph()
    outputs = write_network(graph, network, "features", features.encode(rules, sample).features)
    inputs = {"features": (np.uint8, [features.feature_count(rules)])}
    shapes = {outputs: (np.float32, [features.output_count(rules)])}
    return QuickNetwork(rules, graph.to_bytes(inputs, shapes))


def save_model(network: keras.Model, graph: bytes, card: Card, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / GRAPH).write_bytes(graph)
    network.save_weights(folder / WEIGHTS)
    write_card(card, folder, [GRAPH, WEIGHTS])


def values_of(variables: Sequence[keras.Variable]) -> dict[str, NDArray]:
    return {f"variable_{i}": variable.numpy() for i, variable in enumerate(variables)}


def assign_values(variables: Sequence[keras.Variable], values: Mapping[str, NDArray]) -> None:
    for i, variable in enumerate(variables):
        variable.assign(values[f"variable_{i}"])


def load_weights(network: keras.Model, folder: Path) -> None:
    if read_card(folder).features != features.VERSION:
        raise InputError(f"the model in {folder} has other input features, so it can only play")
    read_checked(folder, WEIGHTS)
    network.load_weights(folder / WEIGHTS)
