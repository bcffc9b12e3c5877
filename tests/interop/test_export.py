import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

import inarow
from inarow.cli.main import main
from inarow.game.rules import CONNECT_FOUR
from inarow.network import features
from inarow.network.model import Model
from inarow.support.project import bundled

# Runs a script as a stranger would, for whom only the named packages are installed.
ONLY = """
import sys
class Missing:
    def find_spec(self, name, *_):
        if name.partition(".")[0] not in {{*sys.stdlib_module_names, *{}}}:
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Missing())
"""


@pytest.fixture(scope="module", autouse=True)
def short_matches():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("inarow.interop.export.GAMES", 10)
        yield


@pytest.fixture(scope="module")
def exported(tmp_path_factory, short_matches):
    out = tmp_path_factory.mktemp("export") / "new folder"
    main(["export", "--out", str(out)])
    return out


def python(script, folder):
    return subprocess.check_output([sys.executable, "-c", script], cwd=folder, text=True)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_the_cards_example_needs_only_onnxruntime_and_numpy(exported):
    example = re.search(r"```python\n(.*?)```", (exported / "README.md").read_text(), re.S)[1]
    example += "for move in [0, 0, 0, 1, 0, 1]: board = play(board, move)\nprint(choose(board)[0])"
    lines = python(ONLY.format({"numpy", "onnxruntime"}) + example, exported).splitlines()
    columns = [int(line.split()[0]) + 1 for line in lines]
    opening = "".join(map(str, columns[:4]))
    texts = [opening[:ply] for ply in range(4)] + [opening + "111212"]
    assert columns == [analysis.best for analysis in inarow.analyze(texts, "net:sims=0")]


def test_the_cards_figures_are_what_its_command_gives(exported, monkeypatch, capsys):
    card = (exported / "README.md").read_text()
    command = re.search(r"`inarow (match .*)`", card)[1]
    monkeypatch.chdir(exported)
    main([*command.replace("SIMULATIONS OPPONENT", "0 minimax:depth=4").split(), "--json"])
    row = "| 0 | `minimax:depth=4` | {wins} | {draws} | {losses} |"
    assert row.format(**json.loads(capsys.readouterr().out)) in card


def test_plain_keras_loads_a_network_that_agrees_with_onnx(exported, random_positions):
    from inarow.network.architecture import keras

    network = keras.saving.load_model(exported / "model.keras")
    assert all(type(layer).__module__.startswith("keras.") for layer in network.layers)
    positions = random_positions(50)
    encoded = features.encode(CONNECT_FOUR, positions)
    ours = features.decode(CONNECT_FOUR, *encoded, network(encoded.features).numpy())
    for found, wanted in zip(ours, Model(exported, CONNECT_FOUR).evaluate(positions), strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-3)


def test_it_replaces_its_own_files_and_leaves_the_rest(exported, trained_model, tmp_path):
    out = shutil.copytree(exported, tmp_path / "out")
    (out / "notes.txt").write_text("mine")
    main(["export", str(trained_model), "--out", str(out)])
    assert contents(out).keys() == {*contents(exported), "notes.txt"}
    assert (out / "model.onnx").read_bytes() == (trained_model / "model.onnx").read_bytes()
    old, new = ((folder / "README.md").read_text() for folder in (exported, out))
    assert "The method `tiny`" in new and "| 0 | `random` |" in new
    assert "| mistake rate, sims=0 |" in old and "mistake rate" not in new  # only from evidence


@pytest.mark.parametrize("name", ["README.md", "model.onnx", "export.json"])
@pytest.mark.parametrize("was_exported", [False, True])
def test_it_refuses_to_replace_any_other(name, was_exported, exported, tmp_path, capsys):
    if was_exported:
        shutil.copytree(exported, tmp_path, dirs_exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(SystemExit, match="2"):
        main(["export", "--out", str(tmp_path)])
    assert "is not as an export left it" in capsys.readouterr().err
    assert contents(tmp_path) == before


def test_a_damaged_model_leaves_no_files(tmp_path, capsys):
    model = shutil.copytree(bundled("champion/connect4"), tmp_path / "model")
    (model / "model.weights.h5").write_bytes(b"")
    with pytest.raises(SystemExit, match="2"):
        main(["export", str(model), "--out", str(tmp_path / "out")])
    assert "truncated or altered" in capsys.readouterr().err
    assert not list(tmp_path.glob("out/*"))
