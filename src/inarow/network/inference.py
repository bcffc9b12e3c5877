"""Running ONNX graphs. Nothing here imports TensorFlow."""

import onnxruntime

from inarow.game.positions import Floats, Positions
from inarow.game.rules import Rules
from inarow.network.features import decode, encode


def open_session(graph: bytes) -> onnxruntime.InferenceSession:
    """A session that runs on whichever thread calls it."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class QuickNetwork:
    """Plays the training games, with 8-bit weights and features from Numba."""

    def __init__(self, rules: Rules, graph: bytes) -> None:
        self._rules, self._session = rules, open_session(graph)

    def evaluate(self, positions: Positions) -> tuple[Floats, Floats]:
        encoded = encode(self._rules, positions)
        (outputs,) = self._session.run(None, {"features": encoded.features})
        return decode(self._rules, *encoded, outputs)
