import json
import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

from inarow.settings.params import load_settings
from inarow.support import code
from inarow.support.code import source_files
from inarow.support.errors import InputError
from inarow_pipelines.plan import plan, plan_stages

ROOT = Path(__file__).parents[2]
STAGES = ["minimax_games", "exam", "train", "evaluate", "report"]
METHODS = {"train@imitate_minimax", "train@versus_minimax", "train@self_play"}
PRINT_PLANS = """
import json
from inarow.settings.params import load_settings
from inarow_pipelines.plan import plan_stages
print(json.dumps({k: p.model_dump(mode="json") for k, p in plan_stages(load_settings()).items()}))
"""


@pytest.fixture
def project(new_project, monkeypatch):
    folder = new_project().folder
    shutil.copy(ROOT / "params.yaml", folder)
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "argv", ["plan"])
    return folder


def plans():
    planned = plan_stages(load_settings(tell=print))
    return {stage: plan.model_dump(mode="json") for stage, plan in planned.items()}


def changed(before, after):
    return {name for name in after if before.get(name) != after[name]}


def edit(old, new):
    text = Path("params.yaml").read_text()
    assert old in text
    Path("params.yaml").write_text(text.replace(old, new, 1))


@pytest.mark.parametrize(
    ("old", "new", "affected"),
    [
        ("opponent: minimax", "opponent: basic # ", {"train@versus_minimax"}),
        ("training:\n", "training:\n  weight_decay: 0.123\n", METHODS),
        (
            "minimax_games:\n",
            "minimax_games:\n  seed: 5\n",
            {"minimax_games", "plan_training@imitate_minimax", "train@imitate_minimax"},
        ),
        ("evaluation:\n", "evaluation:\n  seed: 5\n", {"evaluate"}),
        ("seeds: [1]", "seeds: [1, 2]", METHODS | {"evaluate"}),
        (
            "methods:\n",
            "methods:\n  new: {sims: 8}\n",
            {"plan_training@new", "train@new", "evaluate"},
        ),
        (
            "methods:\n",
            "methods:\n  new: {dataset: minimax_games, minimax_games: {depth: 2}}\n",
            {"more_minimax_games", "plan_training@new", "train@new", "evaluate"},
        ),
        ("exam: {positions: 10}", "exam: {positions: 20}", set()),
    ],
)
def test_a_param_changes_only_the_plans_that_use_it(project, old, new, affected):
    before = plans()
    edit(old, new)
    assert changed(before, plans()) == affected


def test_a_library_changes_the_plans_of_the_code_that_imports_it(project, monkeypatch):
    before, version = plans(), code._version
    assert before["train@self_play"]["libraries"]["keras"] == metadata.version("keras")
    monkeypatch.setattr(code, "_version", lambda name: "0" if name == "keras" else version(name))
    assert changed(before, plans()) >= METHODS
    assert not {"exam", "minimax_games"} & changed(before, plans())


def plans_after_editing(file):
    """The edit is in a clone's copy, as a queued experiment has it, and not in the install."""
    shutil.copytree(ROOT / "src/inarow", "src/inarow")
    shutil.copytree(ROOT / "pipelines", "pipelines", dirs_exist_ok=True)
    with Path("src/inarow", file).open("a") as source:
        source.write("\n")
    command = [sys.executable, "-c", f"import inarow_pipelines{PRINT_PLANS}"]
    return json.loads(subprocess.check_output(command, env=os.environ | {"DVC_STAGE": "plan"}))


@pytest.mark.parametrize(
    ("file", "affected"),
    [
        ("report/page.css", {"report"}),
        ("training/learner.py", METHODS),
        ("evaluation/exam_making.py", {"exam"}),
        ("cli/match.py", set()),
        ("study/tables.py", set()),
    ],
)
def test_a_source_file_changes_only_the_plans_that_use_it(project, file, affected):
    assert changed(plans(), plans_after_editing(file)) == affected


def test_study_code_counts_for_the_methods_and_models_that_run_it(project):
    shutil.copytree(ROOT / "tests/stored/table", "table")
    edit("game: connect4", "game: tictactoe")
    added = "  own: {learner: outcome_table}\n  rival: {opponent: 'net:model=table'}\n"
    edit("methods:\n", f"methods:\n{added}")
    affected = {"train@own", "train@rival", "evaluate"}
    assert changed(plans(), plans_after_editing("study/tables.py")) == affected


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
        plan()


def test_a_dataset_among_the_outputs_is_refused_and_kept(project):
    (file := Path("data/own_games/club.txt")).parent.mkdir(parents=True)
    file.write_text("4455667\n")
    edit("self_play: {}", f"self_play: {{dataset: {file}}}")
    with pytest.raises(InputError, match=f"overwrites {file}"):
        plan()
    assert file.exists()


def test_any_spelling_of_a_board_gives_the_same_plans(project):
    before = plans()
    edit("game: connect4", "game: 7x6k4")
    assert plans() == before
    edit("game: 7x6k4", "game: Tic-Tac-Toe")
    assert {plan["parameters"].get("game") for plan in plans().values()} == {"tictactoe", None}


@pytest.mark.parametrize(
    ("lines", "is_scaled"),
    [("connect4", False), ("gomoku", True), ("gomoku\nscale_to_board: false", False)],
)
def test_budgets_shrink_on_another_board_unless_told_not_to(project, capsys, lines, is_scaled):
    edit("game: connect4", f"game: {lines}")
    planned = plans()["train@self_play"]["parameters"]["settings"]["games"]
    assert (planned < 5000) == is_scaled
    assert ("Scaled to five_in_a_row" in capsys.readouterr().out) == is_scaled


@pytest.mark.parametrize(
    ("game", "old", "new", "message"),
    [
        ("20x20k5", "", "", "game: a board has 3 to 19"),
        ("gomoku", "[random,", "[perfect,", "evaluation.opponents: five_in_a_row is too large"),
        ("9x7k4", "[random,", "[perfect,", "evaluation.opponents: 9x7k4 is too large"),
        ("9x7k4", "  depth: 4", "  depth: 30", "minimax_games.depth: on 9x7k4"),
        ("tictactoe", "evaluation:\n", "evaluation:\n  opening_plies: 5\n", "0 to 4 plies"),
    ],
)
def test_what_the_board_does_not_allow_is_refused_before_any_work(project, game, old, new, message):
    edit("game: connect4", f"game: {game}")
    edit(old, new)
    with pytest.raises(InputError, match=message):
        plan()


def test_editing_an_architecture_plans_its_training_anew(project):
    edit("self_play: {}", "self_play: {architecture: my_networks:build}")
    with pytest.raises(InputError, match="no module my_networks"):
        plans()
    Path("my_networks.py").write_text("WIDTH = 1")
    before = plans()
    Path("my_networks.py").write_text("WIDTH = 2")
    assert changed(before, plans()) == {"train@self_play"}
