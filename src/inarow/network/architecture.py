"""The dense network in Keras, and its weights. dense.py has its formulas.

Take `keras` and `tf` from here, where they load quietly and are set up to repeat their results.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from llvmlite.binding import get_host_cpu_features
from numpy.typing import NDArray

from inarow.game.rules import Rules
from inarow.network.features import VERSION, feature_count, output_count
from inarow.network.model import GRAPH, WEIGHTS, Card, read_card, read_checked, write_card
from inarow.support.errors import InputError


@contextmanager
def _silence() -> Iterator[None]:
    """TensorFlow's C++ prints notices before it reads its own log level."""
    standard_error = os.dup(2)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)


os.environ["KERAS_BACKEND"] = "tensorflow"
with _silence():
    import keras
    import tensorflow as tf

    # Fitting runs on one core while the others play games. Sums then have one order.
    with suppress(RuntimeError):  # too late, if the caller has used TensorFlow already
        tf.config.threading.set_intra_op_parallelism_threads(1)
        tf.config.threading.set_inter_op_parallelism_threads(1)
    tf.zeros(1)

# Weights stay float32. Processors without these instructions would emulate them slowly.
FAST_FLOAT = "float32"
with suppress(RuntimeError):  # LLVM cannot list the features of every Arm processor
    FAST_FLOAT = "bfloat16" if get_host_cpu_features().get("avx512bf16") else "float32"

SQUARE, HEAD = "square", "head"


def build_network(rules: Rules, widths: Sequence[int], seed: int) -> keras.Model:
    """Dense layers, with a skip connection round each that keeps its input's width."""
    keras.utils.set_random_seed(seed)
    dtype = "mixed_bfloat16" if FAST_FLOAT == "bfloat16" else "float32"
    features = hidden = keras.Input((feature_count(rules),), name="features")
    for depth, width in enumerate(widths):
        layer = keras.layers.Dense(width, "relu", name=f"dense_{depth}", dtype=dtype)(hidden)
        if depth == 0:
            hidden = keras.layers.Multiply(name=SQUARE, dtype=dtype)([layer, layer])
        elif width == widths[depth - 1]:
            hidden = keras.layers.Add(name=f"skip_{depth}", dtype=dtype)([hidden, layer])
        else:
            hidden = layer
    small = keras.initializers.VarianceScaling(0.01)
    head = keras.layers.Dense(output_count(rules), kernel_initializer=small, name=HEAD, dtype=dtype)
    return keras.Model(features, head(hidden), name="policy_value")


def call_kernel(function: Any, tensors: list[Any], results: int) -> list[Any]:
    """As an operation of TensorFlow's, with that many float32 results."""

    def run(*arrays: NDArray) -> Any:
        # Numba would compile again for each mix of arrays that can and cannot be written.
        views = [array.view() for array in arrays]
        for view in views:
            view.flags.writeable = False
        return function(*views)

    return tf.nest.flatten(tf.numpy_function(run, tensors, [tf.float32] * results, stateful=False))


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
    if read_card(folder).features != VERSION:
        raise InputError(f"the model in {folder} has other input features, so it can only play")
    read_checked(folder, WEIGHTS)
    network.load_weights(folder / WEIGHTS)
