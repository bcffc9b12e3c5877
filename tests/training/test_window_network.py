"""The window network in the one loop, and its models in all that takes a model."""

import subprocess
import sys

import numpy as np
import pytest

import inarow
from inarow.data.runs import Run
from inarow.game.rules import rules_of
from inarow.interop.export import export_model
from inarow.network.model import GRAPH, WEIGHTS, Model, read_card, write_card
from inarow.promotion.candidate import Candidate
from inarow.settings.schema import TrainingSettings
from inarow.support.errors import InputError
from inarow.training.loop import train

FIVE = rules_of("five_in_a_row")
TINY = {"generations": 2, "games": 100, "steps": 3, "sims": 2, "batch_size": 16, "memory": 5000}
TINY |= {"layers": [16], "clear_value": 0.0, "open_anywhere": True}  # which keeps games short
SETTINGS = TrainingSettings(network="windows", **TINY)


def trained(project, settings=SETTINGS, **options):
    train(FIVE, settings, run := Run(project, "tiny", 1), checkpoints=(0, 1), **options)
    return run


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INAROW_WORKERS", "1")
        return trained(tmp_path_factory.mktemp("windows")).final_model()


def test_a_run_that_is_resumed_with_more_workers_ends_in_the_same_bytes(
    model, tmp_path, monkeypatch
):
    def interrupt(generation):
        if generation.number == 2:
            raise KeyboardInterrupt

    monkeypatch.setenv("INAROW_WORKERS", "2")
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path, report=interrupt)
    assert read_card(trained(tmp_path).final_model()) == read_card(model)


def test_training_goes_on_with_the_parents_network(model, tmp_path):
    changes = TINY | {"generations": 1, "layers": [8], "channels": 64, "init_from": str(model)}
    run = trained(tmp_path, TrainingSettings(**changes))
    assert (run.checkpoint(0) / GRAPH).read_bytes() == (model / GRAPH).read_bytes()
    assert (run.final_model() / GRAPH).read_bytes() != (model / GRAPH).read_bytes()


def test_the_gate_and_a_match_play_it_alike(model):
    position = inarow.Board("h8 i9", game="five_in_a_row").position
    answers = (kind(model, FIVE).evaluate(position) for kind in (Candidate, Model))
    assert all(map(np.array_equal, *answers, strict=True))


@pytest.mark.slow
def test_it_plays_with_the_kernel_and_without_tensorflow(model):
    code = f"""
import sys, inarow
from inarow.network import features
features._load = None
inarow.match("net:model={model},sims=8", "random", 2)
assert "tensorflow" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
def test_an_export_can_be_trained_on(model, tmp_path):
    assert {GRAPH, WEIGHTS} < {file.name for file in export_model(model, tmp_path / "out")}
    run = inarow.train(init_from=tmp_path / "out", **TINY)
    assert run.model.card.parent.sha256 == read_card(model).sha256


@pytest.mark.slow
def test_a_dense_model_from_before_there_was_a_choice_stays_dense(tmp_path):
    dense = inarow.train("five_in_a_row", network="dense", **TINY).save(tmp_path / "dense")
    card = read_card(dense)
    for key in ("network", "channels", "open_anywhere", "most_plies"):
        del card.settings[key]
    write_card(card, dense, [GRAPH, WEIGHTS])
    child = inarow.train(init_from=dense, **TINY | {"layers": [8]}).model.card
    assert (child.is_windows, child.settings["layers"]) == (False, [16])


@pytest.mark.slow
def test_a_short_training_beats_the_heuristic():
    run = inarow.train("five_in_a_row", generations=16)
    assert run.settings["network"] == "windows"
    player = f"net:model={run.model.folder},sims=100"
    assert inarow.match(player, "heuristic", 100).score > 0.75


def test_lines_that_are_too_long_for_it_are_refused():
    with pytest.raises(InputError, match=r"^network: .* k up to 6, not 7"):
        inarow.train("9x9k7_free", network="windows")
