"""Writing an ONNX graph, one operation at a time, and reading its weights back."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from onnx import helper, load_model_from_string, numpy_helper

Shapes = Mapping[str, tuple[type, list[int]]]  # of one example


class Graph:
    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def op(self, kind: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        """Adds an operation and returns its output's name. Inputs are names or constants."""
        name = name or f"{kind}_{len(self._nodes)}"
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(kind, names, [name], **attributes))
        return name

    def weights(self, name: str, array: np.ndarray) -> str:
        """Adds a constant that can be found again by its name."""
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def to_bytes(self, inputs: Shapes, outputs: Shapes) -> bytes:
        def declare(shapes: Shapes) -> list[Any]:
            return [
                helper.make_tensor_value_info(
                    name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), ["batch", *shape]
                )
                for name, (dtype, shape) in shapes.items()
            ]

        graph = helper.make_graph(
            self._nodes, "inarow", declare(inputs), declare(outputs), self._constants
        )
        opsets = [helper.make_opsetid("", 18)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self._constants.append(numpy_helper.from_array(array, f"constant_{len(self._constants)}"))
        return self._constants[-1].name


def float_constants(content: bytes, kind: str = "", prefix: str = "") -> list[np.ndarray]:
    """Those that a kind of operation takes, or whose names start so. A damaged graph has none."""
    try:
        graph = load_model_from_string(content).graph
        taken = {name for node in graph.node if node.op_type == kind for name in node.input}
        return [
            np.frombuffer(tensor.raw_data, np.float32).reshape(tensor.dims)
            for tensor in graph.initializer
            if tensor.name in taken or (prefix and tensor.name.startswith(prefix))
        ]
    except Exception:  # the errors of onnx and protobuf have no narrower base
        return []


def are_dense_layers(weights: Sequence[np.ndarray], widths: Sequence[int]) -> bool:
    """Kernels check no bounds, and their maximum would hide a NaN."""
    shapes = [shape for pair in pairwise(widths) for shape in (pair, pair[1:])]
    is_finite = all(array.size and np.isfinite(array).all() for array in weights)
    return is_finite and [array.shape for array in weights] == shapes
