"""A model that is not trusted yet: reading it, and checking its graph before that runs."""

import math
from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError

from inarow.game.positions import Floats, Positions
from inarow.game.rules import Rules
from inarow.network.model import BATCH, CARD, GRAPH, WEIGHTS, Model, read_checked, require_network
from inarow.support.errors import InputError

MODEL_FILES = (CARD, GRAPH, WEIGHTS)
MOST_FILE_BYTES = 100_000_000  # GitHub takes no larger file
# None of these loops, branches, draws random numbers or holds a graph or tensor of its own.
OPERATORS = {
    *("Add", "Sub", "Mul", "Neg", "Abs", "Mod", "Min", "Max", "Sign", "Clip", "Where", "Cast"),
    *("Equal", "Greater", "Less", "Relu", "Tanh", "Sigmoid", "HardSigmoid", "Identity"),
    *("MatMul", "Gemm", "ReduceSum", "ReduceMax", "ReduceMean", "ArgMax"),
    *("Flatten", "Reshape", "Squeeze", "Unsqueeze", "Transpose", "Slice", "Concat", "Gather"),
    *("Div", "Pow", "Sqrt", "Reciprocal", "Exp", "Log", "Erf", "Softmax", "Softplus", "Elu"),
    *("Selu", "LeakyRelu", "PRelu", "Conv", "BatchNormalization", "LayerNormalization", "Pad"),
    *("MaxPool", "AveragePool", "GlobalMaxPool", "GlobalAveragePool", "Shape", "Split", "Expand"),
}
NUMBERS = onnx.AttributeProto.INT, onnx.AttributeProto.INTS, onnx.AttributeProto.FLOAT
WORDS = "auto_pad", "mode"  # of padding
MOST_NODES = 10_000
MOST_VALUES = 2**21  # computed for one position


def check_file(name: str, is_plain: bool, size: int) -> None:
    if not is_plain:
        raise InputError(f"{name} must be a plain file, not a folder, device or committed link")
    if size > MOST_FILE_BYTES:
        raise InputError(f"{name} is larger than the limit of {MOST_FILE_BYTES:,} bytes")


def read_model_files(folder: Path) -> dict[str, bytes]:
    """The gate tests and installs these bytes, whatever happens to the folder meanwhile.

    Links are followed, since DVC may check a model out as links to its cache.
    """
    for file in (folder / name for name in MODEL_FILES):
        try:
            size = file.stat().st_size
        except OSError as error:
            if file.name != CARD and (folder / CARD).is_file():
                require_network(folder)
            problem = f"{file.name}: {error.strerror}"
            raise InputError(f"{folder} is not a model folder: {problem}") from error
        check_file(str(file), file.is_file(), size)
    checked = {name: read_checked(folder, name) for name in (GRAPH, WEIGHTS)}
    return checked | {CARD: (folder / CARD).read_bytes()}


class Candidate(Model):
    """Whatever goes wrong inside its graph is the model's fault, and so bad input."""

    def __init__(self, folder: Path, rules: Rules) -> None:
        read_checked(folder, WEIGHTS)
        graph = read_checked(folder, GRAPH)
        try:
            check_graph(rules, graph)
            super().__init__(folder, rules)
        except Exception as error:  # ONNX Runtime's errors have no narrower base
            raise InputError(f"the candidate's {GRAPH} is refused: {error}") from error

    def evaluate(self, positions: Positions) -> tuple[Floats, Floats]:
        try:
            logits, values = super().evaluate(positions)
        except Exception as error:
            raise InputError(f"the candidate's {GRAPH} fails to run: {error}") from error
        if np.abs(values).max() > 1.001:
            raise InputError("the candidate is broken: its values are not between -1 and 1")
        return logits, values


def check_graph(rules: Rules, content: bytes) -> None:
    """Refuses all but plain arithmetic of bounded size."""
    try:
        model = onnx.load_model_from_string(content)
    except DecodeError as error:
        raise InputError("it is not an ONNX graph") from error
    graph = model.graph
    if any(tensor.data_location == tensor.EXTERNAL for tensor in graph.initializer):
        raise InputError("it reads weights from other files")
    if model.functions or graph.sparse_initializer or len(graph.node) > MOST_NODES:
        raise InputError(f"it has functions, sparse weights or over {MOST_NODES:,} operations")
    for node in graph.node:
        if node.domain or node.op_type not in OPERATORS:
            raise InputError(
                f"the operator {f'{node.domain}.{node.op_type}'.strip('.')!r} is barred"
            )
        if any(a.type not in NUMBERS and a.name not in WORDS for a in node.attribute):
            raise InputError(f"a {node.op_type} holds something other than numbers")
    names = [[value.name for value in values] for values in (graph.input, graph.output)]
    if names != [["board"], ["logits", "value"]]:
        raise InputError("it must take `board`, and give `logits` and `value`")
    one, many = _sizes(rules, model, 1), _sizes(rules, model, BATCH)
    if sum(one) > MOST_VALUES or any(m > BATCH * o for o, m in zip(one, many, strict=True)):
        raise InputError(f"it computes over {MOST_VALUES:,} numbers for a position")


def _sizes(rules: Rules, model: onnx.ModelProto, batch: int) -> list[int]:
    """Of all that the graph computes. Shapes are worked out, as declared ones could lie."""

    def floats(name: str, shape: list[int] | None = None) -> onnx.ValueInfoProto:
        return onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)

    board = floats("board", [batch, rules.rows, rules.columns])
    outputs = [floats("logits"), floats("value")]
    bare = onnx.helper.make_graph(model.graph.node, "", [board], outputs, model.graph.initializer)
    try:
        graph = onnx.shape_inference.infer_shapes(
            onnx.helper.make_model(bare, opset_imports=model.opset_import),
            strict_mode=True,
            data_prop=True,
        ).graph
    except (onnx.shape_inference.InferenceError, ValueError) as error:
        raise InputError("its shapes do not fit this board, or each other") from error
    shapes = {
        value.name: [dimension.dim_value for dimension in value.type.tensor_type.shape.dim]
        for value in (*graph.value_info, *graph.output)
        if value.type.tensor_type.HasField("shape")
    }
    if [shapes.get("logits"), shapes.get("value")] != [[batch, rules.moves], [batch]]:
        raise InputError(f"it must give {rules.moves} logits and one value for each position")
    sizes = [math.prod(shapes.get(name, [0])) for node in graph.node for name in node.output]
    if min(sizes) < 1:  # an unknown dimension reads as 0
        raise InputError("how much it computes depends on the position")
    return sizes
