"""Running an ONNX graph, as any model that has no quicker way plays."""

from functools import lru_cache

import onnxruntime
from numpy.typing import NDArray

from inarow.game.positions import Floats, Positions, to_boards
from inarow.game.rules import Rules
from inarow.support.errors import InputError


@lru_cache(maxsize=2)  # a caller who names the same models for every move loads them once
def _load(graph: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors have no narrower base
        raise InputError(f"the model's graph does not load: {error}") from error


class Session:
    """Runs a graph on whichever thread calls it. It travels to other machines as the graph."""

    def __init__(self, graph: bytes) -> None:
        self._graph, self._session = graph, _load(graph)

    def run(self, **inputs: NDArray) -> list[NDArray]:
        return self._session.run(None, inputs)

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Session, (self._graph,)


class BoardNetwork:
    """Runs a graph of the kind that models store."""

    def __init__(self, rules: Rules, graph: bytes) -> None:
        self._rules, self._session = rules, Session(graph)

    def evaluate(self, positions: Positions) -> tuple[Floats, Floats]:
        logits, values = self._session.run(board=to_boards(self._rules, positions))
        return logits, values
