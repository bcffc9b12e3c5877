import pickle
import sys

import numpy as np
import pytest
from ruamel.yaml import YAML

from inarow import api
from inarow.data.runs import Run
from inarow.game.positions import to_boards
from inarow.game.rules import CONNECT_FOUR
from inarow.interop.export import export_model
from inarow.network.model import read_card
from inarow.promotion.candidate import check_graph
from inarow.support.code import fingerprint
from inarow.support.errors import InputError
from inarow.training.networks import make_network

RULES = CONNECT_FOUR
MANY_LAYERS = """
import keras
from keras import layers as L

def build(rules, layers):
    board = keras.Input((rules.rows, rules.columns))
    x = L.BatchNormalization()(L.Conv2D(4, 3)(L.Reshape((6, 7, 1))(board)))
    x = L.Flatten()(L.MaxPooling2D()(L.SeparableConv2D(4, 2, activation="gelu")(x)))
    rows = L.LayerNormalization()(L.MultiHeadAttention(2, 4)(board, board))
    x = L.Dropout(0.3)(L.Concatenate()([x, L.LSTM(3)(rows), L.GlobalAveragePooling1D()(rows)]))
    logits = L.Dense(rules.moves, kernel_regularizer="l2")(x)
    return keras.Model(board, {"logits": logits, "value": L.Dense(1)(x)})
"""


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Writes my_networks.py in a project of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield (tmp_path / "my_networks.py").write_text
    sys.modules.pop("my_networks", None)


def test_the_example_in_the_docs_learns_and_plays_without_its_code(
    module, train, tiny_settings, tmp_path, example
):
    code, settings = (
        example("methods.md", "Your own network", kind) for kind in ("python", "yaml")
    )
    module(code)
    method = YAML(typ="safe").load(settings)["methods"]["convolutional"]
    training = tiny_settings(**method, teacher="minimax:depth=2", generations=4, batch_size=64)
    run = train(tmp_path, training).run
    (tmp_path / "my_networks.py").unlink()
    del sys.modules["my_networks"]
    players = (f"net:model={model},sims=0" for model in (run.final_model(), run.untrained_model))
    assert api.match(*players, games=200).score > 0.65
    check_graph(RULES, (run.final_model() / "model.onnx").read_bytes())
    exported = export_model(run.final_model(), tmp_path / "export")
    assert "model.weights.h5" in [file.name for file in exported]
    assert "model.keras" not in (tmp_path / "export/README.md").read_text()
    with pytest.raises(InputError, match='set architecture to "my_networks:convolutional"'):
        train(tmp_path / "further", tiny_settings(init_from=str(run.final_model())))


def test_ordinary_layers_play_as_keras_runs_them(module, tiny_settings, random_positions):
    module(MANY_LAYERS)
    network = make_network(RULES, tiny_settings(architecture="my_networks:build"), seed=1)
    rng, positions = np.random.default_rng(0), random_positions(20)
    for variable in network.model.weights:  # other weights than those that it was converted with
        variable.assign(variable + rng.uniform(0, 0.2, variable.shape).astype(np.float32))
    logits, values = pickle.loads(pickle.dumps(network.copy_to_play()))(positions)
    expected = network.model(to_boards(RULES, positions))
    assert logits == pytest.approx(expected["logits"].numpy(), abs=1e-3)
    assert values == pytest.approx(np.tanh(expected["value"][:, 0]), abs=1e-3)


@pytest.mark.slow
def test_a_resumed_run_with_dropout_ends_in_the_same_bytes(
    module, train, break_off, tiny_settings, tmp_path
):
    module(MANY_LAYERS)
    training = tiny_settings(
        architecture="my_networks:build", generations=3, games=100, steps=3, sims=0
    )
    whole, broken = train(tmp_path / "whole", training).run, Run(tmp_path, "tiny", 1)
    break_off(tmp_path, training, 2)
    train(tmp_path, training)
    assert read_card(broken.final_model()) == read_card(whole.final_model())


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("return 1 / 0", "my_networks:build fails: ZeroDivisionError"),
        ("return None", "must return a keras.Model"),
        ("return keras.Model(board, hidden)", "must be a dict"),
        ("return keras.Model(board, {'logits': hidden})", r"`logits` must have shape \(7,\)"),
        ("return )", "cannot import my_networks:build: SyntaxError"),
    ],
)
def test_a_faulty_architecture_is_refused_with_its_cause(module, tiny_settings, body, complaint):
    module(
        "import keras\ndef build(rules, layers):\n"
        f"  board = keras.Input((6, 7)); hidden = keras.layers.Flatten()(board); {body}"
    )
    with pytest.raises(InputError, match=complaint):
        make_network(RULES, tiny_settings(architecture="my_networks:build"), seed=1)


def test_the_hash_follows_the_users_imports_and_nothing_else(module, tmp_path):
    module("import keras\nfrom parts.blocks import block")
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "blocks.py").write_text("from . import sizes")
    hashes = []
    for file, text in (("parts/sizes.py", "a = 1"), ("other.py", ""), ("parts/sizes.py", "a = 2")):
        (tmp_path / file).write_text(text)
        hashes.append(fingerprint("my_networks:build"))
    assert hashes[0] == hashes[1] != hashes[2]
    with pytest.raises(InputError, match="no module absent"):
        fingerprint("absent:build")
