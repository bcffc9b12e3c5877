"""Damaged and hostile models are refused as bad input, before they can run or stall anything."""

import os
import shutil

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from inarow.game.rules import rules_of
from inarow.promotion.candidate import MOST_FILE_BYTES, Candidate


def refusal(project, model):
    outcome = project.promote(model)
    assert (outcome.status, outcome.out) == (2, "")
    assert not project.git("status", "--porcelain")
    return outcome.err


def truncate(file):
    os.truncate(file, file.stat().st_size // 2)


def link_to(target):
    def relink(file):
        file.unlink()
        file.symlink_to(target)

    return relink


def pipe(file):
    file.unlink()
    os.mkfifo(file)


@pytest.mark.parametrize(
    ("name", "damage", "why"),
    [
        ("model.onnx", truncate, "model.onnx is truncated or altered"),
        ("model.weights.h5", lambda f: f.write_text("x"), "weights.h5 is truncated or altered"),
        ("model.json", truncate, "model.json is damaged"),
        ("model.onnx", os.unlink, "not a model folder: model.onnx"),
        ("model.onnx", link_to(os.devnull), "must be a plain file"),
        ("model.onnx", link_to("."), "must be a plain file"),
        ("model.onnx", link_to("nowhere"), "not a model folder: model.onnx"),
        ("model.json", pipe, "must be a plain file"),
        ("model.onnx", lambda f: os.truncate(f, MOST_FILE_BYTES + 1), "larger than the limit"),
    ],
)
def test_damaged_files(project, models, tmp_path, name, damage, why):
    model = shutil.copytree(models["best"], tmp_path / "model")
    damage(model / name)
    assert why in refusal(project, model)


def constant(model, value):
    name = f"added_{len(model.graph.initializer)}"
    model.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
    return name


def then(output, kind, *values, **attributes):
    """Passes an output through one more operator."""

    def change(model):
        next(node for node in model.graph.node if node.output[0] == output).output[0] = "before"
        inputs = ["before", *(constant(model, value) for value in values)]
        model.graph.node.append(helper.make_node(kind, inputs, [output], **attributes))

    return change


def external_weights(model):
    tensor = model.graph.initializer[0]
    onnx.external_data_helper.set_external_data(tensor, "params.yaml")
    tensor.ClearField("raw_data")


def endless_loop(model):
    def value(name, kind):
        return helper.make_tensor_value_info(name, kind, [])

    count, go, again = value("i", onnx.TensorProto.INT64), *(value(n, 9) for n in ("go", "again"))
    body = helper.make_graph(
        [helper.make_node("Identity", ["go"], ["again"])], "", [count, go], [again]
    )
    model.graph.node.append(helper.make_node("Loop", ["", constant(model, True)], [], body=body))


def huge_product(model):
    row, column = (constant(model, np.ones(s, np.float32)) for s in [(1, 10**5), (10**5, 1)])
    model.graph.node.append(helper.make_node("Mul", [row, column], ["huge"]))


def square_of_the_batch(model):
    model.graph.node.append(helper.make_node("Gemm", ["logits", "logits"], ["square"], transB=1))


def size_from_the_position(model):
    model.graph.node.append(helper.make_node("Cast", ["value"], ["end"], to=onnx.TensorProto.INT64))
    model.graph.node.append(
        helper.make_node("Slice", ["logits", constant(model, [0]), "end"], ["part"])
    )


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (external_weights, "reads weights from other files"),
        (then("value", "Identity", domain="com.example"), "'com.example.Identity' is barred"),
        (then("value", "Identity", code="text"), "other than numbers"),
        (endless_loop, "'Loop' is barred"),
        (huge_product, "numbers for a position"),
        (square_of_the_batch, "numbers for a position"),
        (size_from_the_position, "depends on the position"),
        (then("logits", "Slice", [0], [3], [1]), "must give 7 logits"),
        (then("logits", "MatMul", np.ones((3, 7), np.float32)), "shapes do not fit"),
        (then("logits", "Gather", [9] * 7, axis=1), "fails to run"),
        (then("logits", "Mul", np.float32("nan")), "answers NaN"),
        (then("value", "Add", np.float32(5)), "not between -1 and 1"),
        (lambda model: model.Clear(), "must take `board`"),
    ],
)
def test_hostile_graphs(project, changed_model, change, why):
    assert why in refusal(project, changed_model(change))


def test_what_training_writes_is_accepted(trained_model):
    assert Candidate(trained_model, rules_of("connect4")).card.method == "tiny"
