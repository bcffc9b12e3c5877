"""Writing ONNX graphs, and Keras layers into them.

Keras's own exporter takes a third of a second and has no 8-bit form. Training needs a fresh 8-bit
graph for every generation.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from inarow.network.tensorflow import keras

Shapes = Mapping[str, tuple[type, list[int]]]  # of one example
# Processors without VNNI instructions add two products in 16 bits, which 255 * 63 * 2 fits.
TOP_INPUT, TOP_WEIGHT = 255, 63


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


def write_network(
    graph: Graph, network: keras.Model, features: str, sample: NDArray | None = None
) -> str:
    """Given a sample of features to measure ranges on, dense layers use 8-bit integers."""
    names = {network.input.name: features}
    tops = {} if sample is None else _input_tops(network, sample)
    for layer in network.layers[1:]:
        inputs = [names[tensor.name] for tensor in keras.tree.flatten(layer.input)]
        if not isinstance(layer, keras.layers.Dense):
            kind = {keras.layers.Add: "Add", keras.layers.Multiply: "Mul"}[type(layer)]
            names[layer.output.name] = graph.op(kind, *inputs)
            continue
        if sample is None:
            output = graph.op("Gemm", *inputs, *layer.get_weights())
        elif inputs == [features]:
            # These inputs are 0 or 1, which leaves the weights all eight bits.
            output = _integer_product(graph, features, 1.0, 127, *layer.get_weights())
        else:
            step = max(tops[layer.name], 1e-6) / TOP_INPUT
            levels = graph.op("QuantizeLinear", *inputs, step, np.uint8(0))
            output = _integer_product(graph, levels, step, TOP_WEIGHT, *layer.get_weights())
        activation = {"relu": "Relu", "linear": "Identity"}[layer.activation.__name__]
        names[layer.output.name] = graph.op(activation, output)
    return names[network.output.name]


def _input_tops(network: keras.Model, sample: NDArray) -> dict[str, float]:
    """Nearly the largest input of each dense layer. No input is negative, thanks to ReLU."""
    dense = [layer for layer in network.layers if isinstance(layer, keras.layers.Dense)]
    probe = keras.Model(network.input, {layer.name: layer.input for layer in dense})
    seen = probe(sample.astype(np.float32))
    return {name: float(np.quantile(np.float32(x), 0.9999)) for name, x in seen.items()}


def _integer_product(
    graph: Graph, levels: str, step: float, top: int, kernel: NDArray, bias: NDArray
) -> str:
    steps = np.maximum(np.abs(kernel).max(axis=0), 1e-9) / top
    weights = np.rint(kernel / steps).astype(np.int8)
    inputs = levels, weights, step, steps, "", "", bias
    return graph.op("MatMulIntegerToFloat", *inputs, domain="com.microsoft")
