"""The core finds the studies' code by name, and only a method or model that uses it pays for it."""

import subprocess
import sys
from pathlib import Path

import pytest

from inarow.network.model import read_card, study_modules
from inarow.settings.schema import TrainingSettings
from inarow.support.code import source_files
from inarow.tracking.registry import _copy_code

STORED = Path(__file__).parents[1] / "stored"
PLAY = """
import sys
from pathlib import Path
from inarow.game.rules import rules_of
from inarow.network.model import Model
from inarow.players import net
assert net.__file__.startswith(sys.argv[1])
assert net.net_player(Model(Path(sys.argv[2]), rules_of("tictactoe")), 9).sims == 9
assert "tensorflow" not in sys.modules
"""


@pytest.mark.parametrize("module", ["training.loop", "players.factory", "tracking.answers"])
def test_no_code_hash_of_the_core_covers_the_studies(module):
    assert not [name for name in source_files(f"inarow.{module}") if ".study" in name]


@pytest.mark.parametrize(
    ("settings", "needed"),
    [
        ({}, []),
        ({"learner": "pattern_table"}, ["learners", "lines", "tables"]),
        ({"playouts": 2}, ["noisy"]),
        ({"learner": "line_n1", "playouts": 2}, ["learners", "lines", "noisy", "tables"]),
    ],
)
def test_a_method_names_the_code_that_it_needs(settings, needed):
    modules = study_modules(TrainingSettings(**settings))
    names = {name for module in modules for name in source_files(module) if ".study." in name}
    assert names == {f"inarow.study.{name}" for name in needed}


def test_a_network_needs_none_to_play():
    assert study_modules(read_card(STORED / "model")) == []


@pytest.mark.parametrize("model", ["table", "lines"])
def test_the_code_stored_with_a_registered_model_loads_it(model, tmp_path):
    code = _copy_code(read_card(STORED / model), tmp_path)
    subprocess.run([sys.executable, "-c", PLAY, code, STORED / model], cwd=code, check=True)
