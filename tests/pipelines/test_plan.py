import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from inarow.settings.params import load_settings
from inarow.support.code import source_files
from inarow.support.errors import InputError
from inarow_pipelines.plan import plan, plan_stages, plan_training

ROOT = Path(__file__).parents[2]
STAGES = ["minimax_games", "exam", "train", "evaluate", "report"]
METHODS = {"imitate_minimax", "versus_minimax", "self_play"}


@pytest.fixture
def project(tmp_path, monkeypatch):
    shutil.copy(ROOT / "params.yaml", tmp_path)
    (tmp_path / "data/minimax_games").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def stored_plans():
    return {file.stem: file.read_text() for file in Path(".plan").rglob("*.json")}


def plans():
    plan_stages(load_settings())
    plan_training(load_settings())
    return stored_plans()


def changed(before, after):
    return {name for name in after if before.get(name) != after[name]}


def edit(old, new):
    text = Path("params.yaml").read_text()
    assert old in text
    Path("params.yaml").write_text(text.replace(old, new, 1))


@pytest.mark.parametrize(
    ("old", "new", "affected"),
    [
        ("opponent: minimax", "opponent: basic # ", {"versus_minimax"}),
        ("training:\n", "training:\n  weight_decay: 0.123\n", METHODS),
        ("minimax_games:\n", "minimax_games:\n  seed: 5\n", {"minimax_games"}),
        ("evaluation:\n", "evaluation:\n  seed: 5\n", {"evaluate"}),
        ("seeds: [1]", "seeds: [1, 2]", METHODS | {"evaluate"}),
        ("methods:\n", "methods:\n  new: {sims: 8}\n", {"new", "evaluate"}),
        ("exam: {positions: 10}", "exam: {positions: 20}", set()),
    ],
)
def test_a_param_changes_only_the_plans_that_use_it(project, old, new, affected):
    before = plans()
    edit(old, new)
    assert changed(before, plans()) == affected


def test_new_minimax_games_affect_only_their_pupil(project):
    before = plans()
    (project / "data/minimax_games/part-00000.parquet").write_text("other games")
    assert changed(before, plans()) == {"imitate_minimax"}


@pytest.mark.parametrize(
    ("file", "affected"),
    [
        ("report/page.css", {"report"}),
        ("training/learner.py", METHODS),
        ("evaluation/exam_making.py", {"exam"}),
        ("cli/match.py", set()),
    ],
)
def test_a_source_file_changes_only_the_plans_that_use_it(project, file, affected):
    before = plans()
    shutil.copytree(ROOT / "src/inarow", project / "copy/inarow")
    with (project / "copy/inarow" / file).open("a") as source:
        source.write("\n")
    for step in ("stages", "training"):
        command = [sys.executable, "-m", "inarow_pipelines.plan", step]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": "copy"}, check=True)
    assert changed(before, stored_plans()) == affected


@pytest.mark.parametrize("stage", STAGES)
def test_a_plan_covers_all_that_its_stage_really_imports(stage):
    """Imports all that the plan names, late imports too, and sees what Python has then loaded."""
    covered = source_files(f"inarow_pipelines.{stage}")
    script = f"import sys, json, {', '.join(covered)}; print(json.dumps(list(sys.modules)))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert sorted(name for name in loaded if name.startswith("inarow")) == list(covered)


@pytest.mark.parametrize(
    ("source", "message"), [("models/self_play", "overwrites"), ("nowhere", "not a model folder")]
)
def test_a_bad_model_to_start_from_is_refused_before_any_work(project, source, message):
    edit("init_from: null", f"init_from: {source}")
    with pytest.raises(InputError, match=message):
        plan_stages(load_settings())


def test_any_spelling_of_a_board_gives_the_same_plans(project):
    before = plans()
    edit("game: connect4", "game: 7x6k4")
    assert plans() == before
    edit("game: 7x6k4", "game: Tic-Tac-Toe")
    assert {json.loads(text)["game"] for text in plans().values()} == {"tictactoe"}


@pytest.mark.parametrize(
    ("lines", "is_scaled"),
    [("connect4", False), ("gomoku", True), ("gomoku\nscale_to_board: false", False)],
)
def test_budgets_shrink_on_another_board_unless_told_not_to(project, capsys, lines, is_scaled):
    edit("game: connect4", f"game: {lines}")
    plan("stages")
    plan("training")
    planned = json.loads(stored_plans()["self_play"])["settings"]["games"]
    assert (planned < load_settings().methods["self_play"].games) == is_scaled
    assert ("scaled to five_in_a_row" in capsys.readouterr().out) == is_scaled


@pytest.mark.parametrize(
    ("game", "old", "new", "message"),
    [
        ("20x20k5", "", "", "game: a board has 3 to 19"),
        ("gomoku", "[random,", "[perfect,", "evaluation.opponents: five_in_a_row is too large"),
        ("9x7k4", "  depth: 4", "  depth: 30", "minimax_games.depth: on 9x7k4"),
        ("tictactoe", "evaluation:\n", "evaluation:\n  opening_plies: 5\n", "0 to 4 plies"),
    ],
)
def test_what_the_board_does_not_allow_is_refused_before_any_work(project, game, old, new, message):
    edit("game: connect4", f"game: {game}")
    edit(old, new)
    with pytest.raises(InputError, match=message):
        plan("stages")


def test_editing_an_architecture_plans_its_training_anew(project):
    edit("self_play: {}", "self_play: {architecture: my_networks:build}")
    with pytest.raises(InputError, match="no module my_networks"):
        plans()
    Path("my_networks.py").write_text("WIDTH = 1")
    before = plans()
    Path("my_networks.py").write_text("WIDTH = 2")
    assert changed(before, plans()) == {"self_play"}
