"""Turning any Keras network into ONNX, with tf2onnx, the converter behind Keras's own export.

Converting takes a second, and training needs a fresh graph for every generation. So a network is
converted once, with its weights as inputs, and each graph is a copy with the weights filled in.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from inarow.game.rules import Rules
from inarow.network.architecture import tf

OPSET = 18
OUTPUTS = ("logits", "value")


class BlankGraph:
    def __init__(
        self, rules: Rules, forward: Callable[..., tuple[Any, Any]], weights: Sequence[NDArray]
    ) -> None:
        """`forward(boards, *weights)` gives the logits and the values."""
        import tf2onnx

        logging.getLogger("tf2onnx").setLevel(logging.CRITICAL)
        inputs = [tf.TensorSpec((None, rules.rows, rules.columns), name="board")]
        inputs += [tf.TensorSpec(w.shape, w.dtype, f"weights_{i}") for i, w in enumerate(weights)]
        function = tf.function(forward, autograph=False)
        converted, _ = tf2onnx.convert.from_function(function, inputs, opset=OPSET)
        source = converted.graph
        _replace_erfc(source)
        source.node.extend(
            helper.make_node("Identity", [output.name], [name])
            for output, name in zip(source.output, OUTPUTS, strict=True)
        )
        shapes = {"board": [rules.rows, rules.columns], "logits": [rules.moves], "value": []}
        board, *outputs = (
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", *shape])
            for name, shape in shapes.items()
        )
        graph = helper.make_graph(source.node, "inarow", [board], outputs, source.initializer)
        _standardise(graph, {name: name for name in (*OUTPUTS, "", *(i.name for i in inputs))})
        opsets = [helper.make_opsetid("", OPSET)]
        self._model = helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def filled(self, weights: Sequence[NDArray]) -> bytes:
        model = onnx.ModelProto()
        model.CopyFrom(self._model)
        model.graph.initializer.extend(
            numpy_helper.from_array(array, f"weights_{i}") for i, array in enumerate(weights)
        )
        return model.SerializeToString()


def _replace_erfc(graph: onnx.GraphProto) -> None:
    """GELU needs it, and the converter passes it on although ONNX has only erf."""
    for node in [node for node in graph.node if node.op_type == "Erfc"]:
        (result,) = node.output
        one, erf = f"{result}/one", f"{result}/erf"
        node.op_type, node.output[0] = "Erf", erf
        graph.initializer.append(helper.make_tensor(one, onnx.TensorProto.FLOAT, [], [1]))
        graph.node.append(helper.make_node("Sub", [one, erf], [result]))


def _standardise(graph: onnx.GraphProto, names: dict[str, str]) -> None:
    """Orders and names everything by its place in the graph, and drops what is not used.

    The converter's own order and names change from call to call, and a model's bytes must not.
    """
    makers = {name: node for node in graph.node for name in node.output}
    constants = {tensor.name: tensor for tensor in graph.initializer}
    ordered = onnx.GraphProto(name="inarow")

    def rename(name: str) -> str:
        return names.setdefault(name, f"tensor_{len(names)}")

    def place(name: str) -> None:
        if name in constants:
            ordered.initializer.append(constants.pop(name))
            ordered.initializer[-1].name = rename(name)
        elif name in makers:
            node = makers[name]
            for output in node.output:
                makers.pop(output, None)
            for needed in _needs(node):
                place(needed)
            for body in _bodies(node):
                _copy_each_output(body)
                _standardise(body, names)
            inputs, outputs = (list(map(rename, side)) for side in (node.input, node.output))
            ordered.node.append(helper.make_node(node.op_type, inputs, outputs))
            ordered.node[-1].attribute.extend(sorted(node.attribute, key=lambda a: a.name))

    for output in graph.output:
        place(output.name)
    for values, kept in ((graph.input, ordered.input), (graph.output, ordered.output)):
        for value in values:
            kept.add(name=rename(value.name), type=value.type)
            for dimension in kept[-1].type.tensor_type.shape.dim:
                if dimension.dim_param not in ("", "batch"):
                    dimension.ClearField("dim_param")
    graph.CopyFrom(ordered)


def _copy_each_output(body: onnx.GraphProto) -> None:
    """Of two outputs with one value, the converter makes either a copy of the other, by chance."""
    copies = {node.output[0]: node.input[0] for node in body.node if node.op_type == "Identity"}

    def original(name: str) -> str:
        return original(copies[name]) if name in copies else name

    for node in body.node:
        node.input[:] = map(original, node.input)
    for place, output in enumerate(body.output):
        source, output.name = original(output.name), f"{body.name}/output_{place}"
        body.node.append(helper.make_node("Identity", [source], [output.name]))


def _bodies(node: onnx.NodeProto) -> list[onnx.GraphProto]:
    """The graphs inside a loop or a branch, as of a recurrent layer."""
    return [a.g for a in sorted(node.attribute, key=lambda a: a.name) if a.HasField("g")]


def _needs(node: onnx.NodeProto) -> Iterator[str]:
    yield from node.input
    for body in _bodies(node):
        for inner in body.node:
            yield from _needs(inner)
