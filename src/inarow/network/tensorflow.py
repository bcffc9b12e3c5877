"""TensorFlow and Keras, loaded without chatter and set up to give the same weights every time."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from llvmlite.binding import get_host_cpu_features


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
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    tf.zeros(1)

# Weights stay float32. Processors without these instructions would emulate them slowly.
FAST_FLOAT = "bfloat16" if get_host_cpu_features().get("avx512bf16") else "float32"

__all__ = ["FAST_FLOAT", "keras", "tf"]
