import pickle
import shutil

import numpy as np
import onnx
import pytest

from inarow.game.rules import CONNECT_FOUR
from inarow.network import architecture
from inarow.network.architecture import build_network, load_weights, tf
from inarow.network.dense import dense_network
from inarow.network.features import decode, encode
from inarow.network.graph import board_graph, weights_in
from inarow.network.model import CARD, WEIGHTS, Model, find_model, read_card
from inarow.network.session import BoardNetwork
from inarow.players.base import softmax
from inarow.settings.schema import TrainingSettings
from inarow.support.errors import InputError
from inarow.training import dense_network as fitting
from inarow.training.examples import Examples

RULES = CONNECT_FOUR


@pytest.fixture(scope="module")
def positions(random_positions):
    return random_positions(2000)


@pytest.fixture
def network(trained, trained_model):
    network = build_network(RULES, trained.settings.layers, seed=0)
    load_weights(network, trained_model)
    return network


@pytest.fixture
def float32(monkeypatch):
    """Keras computes in bfloat16 where the processor can, which would hide small differences."""
    for module in (architecture, fitting):
        monkeypatch.setattr(module, "FAST_FLOAT", "float32")


def random_network(widths):
    fitted = fitting.FittedDense(RULES, TrainingSettings(layers=widths), 0)
    model, rng = fitted.model, np.random.default_rng(0)
    model.set_weights([rng.normal(0, 0.1, weight.shape) for weight in model.get_weights()])
    return fitted


def keras_answers(network, positions):
    encoded = encode(RULES, positions)
    outputs = np.asarray(network(encoded.features.astype(np.float32))).astype(np.float32)
    return decode(RULES, *encoded, outputs)


def assert_close(answers, expected, mean, most):
    """Compares the share of the policy that moved, and the values."""
    moved = np.abs(softmax(answers[0]) - softmax(expected[0])).sum(axis=1) / 2
    for errors in (moved, np.abs(answers[1] - expected[1])):
        assert errors.mean() < mean
        assert errors.max() < most


@pytest.mark.parametrize("widths", [[16], [24, 16, 16], [70, 70, 33]])
@pytest.mark.usefixtures("float32")
def test_keras_the_fit_numba_and_onnx_agree(widths, positions):
    fitted = random_network(widths)
    graph, expected = fitted.graph(), keras_answers(fitted.model, positions)
    assert min(part.std() for part in expected) > 0.05
    for evaluate in (
        BoardNetwork(RULES, graph).evaluate,
        dense_network(RULES, weights_in(RULES, graph)),
        pickle.loads(pickle.dumps(fitted.copy_to_play())),
    ):
        for answer, right in zip(evaluate(positions), expected, strict=True):
            np.testing.assert_allclose(answer, right, atol=1e-4)


@pytest.mark.usefixtures("float32")
def test_the_sparse_first_layer_has_the_gradients_of_kerass(positions):
    fitted, policies = random_network([40, 16]), np.ones((len(positions), 7), np.uint8)
    inputs, *_ = fitted.as_seen(Examples(positions, policies, np.zeros(len(positions))))
    with tf.GradientTape(persistent=True) as tape:
        ((_, values),) = fitted.heads([inputs], True)
        plain = fitted.model(encode(RULES, positions).features.astype(np.float32))[:, -1]
        losses = [tf.reduce_mean(tf.sin(one)) for one in (values, plain)]
    ours, theirs = (tape.gradient(loss, fitted.model.weights) for loss in losses)
    for found, right in zip(ours, theirs, strict=True):
        assert np.abs(right).max() > 0.01
        np.testing.assert_allclose(found, right, atol=1e-5)


def test_the_kernel_stands_in_for_no_other_graph():
    weights = random_network([16, 8]).model.get_weights()
    changed = onnx.load_model_from_string(board_graph(RULES, weights))
    next(node for node in changed.graph.node if node.op_type == "Tanh").op_type = "Sigmoid"
    first, *rest = weights
    unsound = [[first[:-1], *rest], [first * np.nan, *rest], weights[:4], weights[-2:]]
    others = [changed.SerializeToString(), b"no graph", *(board_graph(RULES, w) for w in unsound)]
    assert [weights_in(RULES, other) for other in others] == [None] * 6


def test_the_released_champion_plays_in_the_kernel():
    assert Model(find_model(RULES, "champion"), RULES).rounds


def test_a_models_graph_is_close_to_its_weights_as_they_train(network, trained_model, positions):
    stored = Model(trained_model, RULES).evaluate(positions)
    assert_close(keras_answers(network, positions), stored, mean=0.01, most=0.08)


def test_the_network_that_plays_is_a_copy(positions):
    fitted = random_network([16])
    copy = fitted.copy_to_play()
    before = copy(positions)
    fitted.model.set_weights([np.zeros_like(weight) for weight in fitted.model.get_weights()])
    np.testing.assert_equal(copy(positions), before)
    assert not fitted.copy_to_play()(positions)[0].any()


def test_mirrored_boards_get_mirrored_policies(trained_model, positions, mirrored):
    images, model = mirrored(positions), Model(trained_model, RULES)
    leaning = encode(RULES, positions).mirrored | encode(RULES, images).mirrored
    logits, values = model.evaluate(positions[leaning])
    image_logits, image_values = model.evaluate(images[leaning])
    np.testing.assert_allclose(image_logits[:, ::-1], logits, atol=1e-4)
    np.testing.assert_allclose(image_values, values, atol=1e-4)


def test_altered_weights_are_named(network, trained_model, tmp_path):
    folder = shutil.copytree(trained_model, tmp_path / "model")
    (folder / WEIGHTS).write_bytes((folder / WEIGHTS).read_bytes()[:-1])
    with pytest.raises(InputError, match=f"{WEIGHTS} is truncated or altered"):
        load_weights(network, folder)


def test_a_model_with_other_features_plays_but_does_not_train(
    network, trained_model, positions, tmp_path
):
    folder = shutil.copytree(trained_model, tmp_path / "model")
    card = read_card(folder).model_copy(update={"features": 0})
    (folder / CARD).write_text(card.model_dump_json())
    assert np.isfinite(Model(folder, RULES).evaluate(positions)[0]).all()
    with pytest.raises(InputError, match="can only play"):
        load_weights(network, folder)
