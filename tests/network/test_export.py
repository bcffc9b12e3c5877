import shutil

import numpy as np
import pytest

from inarow.game.rules import CONNECT_FOUR
from inarow.network import architecture
from inarow.network.architecture import build_network, load_weights, save_model
from inarow.network.features import decode, encode
from inarow.network.graph import board_graph, quick_network
from inarow.network.model import CARD, WEIGHTS, Model, read_card
from inarow.players.base import softmax
from inarow.support.errors import InputError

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
    monkeypatch.setattr(architecture, "FAST_FLOAT", "float32")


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


@pytest.mark.parametrize("widths", [[16], [24, 16, 16]])
@pytest.mark.usefixtures("float32")
def test_the_stored_graph_equals_features_plus_keras(widths, positions, trained_model, tmp_path):
    network, rng = build_network(RULES, widths, seed=0), np.random.default_rng(0)
    network.set_weights([rng.normal(0, 0.1, weight.shape) for weight in network.get_weights()])
    save_model(network, board_graph(RULES, network), read_card(trained_model), tmp_path)
    stored = Model(tmp_path, RULES).evaluate(positions)
    for answer, expected in zip(stored, keras_answers(network, positions), strict=True):
        assert expected.std() > 0.05
        np.testing.assert_allclose(answer, expected, atol=1e-4)


def test_a_models_graph_is_close_to_its_weights_as_they_train(network, trained_model, positions):
    stored = Model(trained_model, RULES).evaluate(positions)
    assert_close(keras_answers(network, positions), stored, mean=0.01, most=0.08)


def test_the_quick_network_is_close_to_the_stored_one(
    network, trained_model, positions, random_positions
):
    quick = quick_network(RULES, network, random_positions(1000, seed=1))
    stored = Model(trained_model, RULES).evaluate(positions)
    assert_close(quick.evaluate(positions), stored, mean=0.03, most=0.25)


def test_the_quick_network_is_a_copy(network, positions):
    quick = quick_network(RULES, network, positions)
    before = quick.evaluate(positions)
    network.set_weights([np.zeros_like(weight) for weight in network.get_weights()])
    np.testing.assert_equal(quick.evaluate(positions), before)
    assert not quick_network(RULES, network, positions).evaluate(positions)[0].any()


def test_mirrored_boards_get_mirrored_policies(network, trained_model, positions, mirrored):
    images = mirrored(positions)
    leaning = encode(RULES, positions).mirrored | encode(RULES, images).mirrored
    for engine in (Model(trained_model, RULES), quick_network(RULES, network, positions)):
        logits, values = engine.evaluate(positions[leaning])
        image_logits, image_values = engine.evaluate(images[leaning])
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
