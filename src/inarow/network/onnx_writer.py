"""Writing an ONNX graph, one operation at a time."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import helper, numpy_helper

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
        versions = {"": 18} | {node.domain: 1 for node in self._nodes if node.domain}
        opsets = [helper.make_opsetid(*version) for version in versions.items()]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self._constants.append(numpy_helper.from_array(array, f"constant_{len(self._constants)}"))
        return self._constants[-1].name
