import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("MLFLOW_TRACKING_URI", "DVC_ROOT"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def onnx_file(tmp_path):
    """Writes a graph whose logits count each column's stones, and whose value is `value`."""

    def write(rows=6, columns=7, value=0.25, name="board"):
        def tensor(name, *shape):
            return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["n", *shape])

        nodes = [
            helper.make_node("Abs", [name], ["stones"]),
            helper.make_node("ReduceSum", ["stones", "one"], ["logits"], keepdims=0),
            helper.make_node("MatMul", ["logits", "zeros"], ["zero"]),
            helper.make_node("Add", ["zero", "level"], ["value"]),
        ]
        arrays = {"one": np.array([1]), "zeros": np.zeros(columns, "f"), "level": np.float32(value)}
        constants = [numpy_helper.from_array(np.asarray(a), key) for key, a in arrays.items()]
        ends = [tensor(name, rows, columns)], [tensor("logits", columns), tensor("value")]
        graph = helper.make_graph(nodes, "mine", *ends, constants)
        opsets = [helper.make_opsetid("", 18)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), "mine.onnx")
        return tmp_path / "mine.onnx"

    return write
