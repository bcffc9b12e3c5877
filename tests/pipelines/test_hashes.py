"""What DVC stores under a hash is what that code and those inputs made."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PLAYER = "def play(position):\n    return position.legal_moves[0]\n"
STAGE = ("python", "-m", "inarow_pipelines.train", "self_play")
CHANGED = "changed after the stage `plan` ran"


def with_sources(project):
    """Makes it a clone, whose stages run its own copy of the code."""
    unbuilt = shutil.ignore_patterns("__pycache__")
    for folder in ("src/inarow", "pipelines"):
        shutil.copytree(ROOT / folder, project.folder / folder, ignore=unbuilt, dirs_exist_ok=True)
    project.commit()
    return project


def test_code_that_is_not_as_planned_does_not_run(small_project):
    project = with_sources(small_project())
    project.write("mine.py", PLAYER)
    project.train_with(opponent="python:mine:play")
    project.repro("plan_training@self_play")
    project.env["DVC_STAGE"] = "dvc.yaml"
    for name in ("mine.py", "src/inarow/training/learner.py"):
        planned = (project.folder / name).read_text()
        project.write(name, f"{planned}EDITED = True\n")
        assert CHANGED in project.run(*STAGE, status=2).stderr
        project.write(name, planned)
    assert not (project.folder / "models").exists()


@pytest.mark.slow
def test_an_edit_that_is_undone_while_a_stage_runs_stores_nothing(small_project):
    project = small_project()
    project.write("games.txt", "4455667\n")
    project.train_with(dataset="games.txt")
    with project.start("dvc", "repro", "own_games", stderr=subprocess.PIPE, text=True) as process:
        project.wait_for(lambda: list(project.folder.glob(".unfinished/own_games-*.lock")))
        project.write("games.txt", "1212121\n" * 2)
        project.wait_for(lambda: list(project.folder.glob(".unfinished/*/data/*/index.json")))
        project.write("games.txt", "4455667\n")
        assert f"games.txt {CHANGED}" in process.communicate()[1]
    assert project.repro("own_games") == {"own_games"}
    (summary,) = project.folder.glob("data/own_games/*/_summary.json")
    assert project.json(summary)["games"] == 1


@pytest.mark.slow
def test_force_trains_again_and_one_method_runs_nothing_else(small_project):
    project, history = small_project(), "runs/self_play/seed-1/history.json"
    project.replace(methods={"self_play": {}, "imitate_minimax": {"dataset": "minimax_games"}})
    project.replace(training={"generations": 2, "games": 200, "steps": 5})
    assert project.repro("train@self_play") == {"train@self_play"}
    before, outputs = project.json(history), project.outputs()
    assert project.repro("--force", "train@self_play") == {"train@self_play"}
    assert project.json(history)["generations"] != before["generations"]  # in their times
    assert project.outputs() == outputs
    names = {run.info.run_name for run in project.mlflow_runs()}
    assert names == {"self_play, seed 1", "self_play, seed 1 #2"}


@pytest.mark.slow
def test_queued_experiments_each_run_their_own_source(small_project):
    project, file = with_sources(small_project()), "src/inarow/training/loop.py"
    project.train_with(generations=1)
    source = (project.folder / file).read_text()
    for name in ("first", "second"):
        project.write(file, source.replace('STRENGTH = "', f'STRENGTH = "{name}/'))
        project.run("dvc", "exp", "run", "--queue", "--name", name, "train@self_play")
    project.write(file, source)
    project.run("dvc", "exp", "run", "--run-all")
    project.run("dvc", "queue", "stop")
    marks = {
        run.info.run_name: [key.split("/")[0] for key in run.data.metrics if "strength/" in key]
        for run in project.mlflow_runs()
    }
    assert marks == {f"self_play, seed 1 ({name})": [name] for name in ("first", "second")}


@pytest.mark.slow
def test_a_second_run_cannot_change_the_games_under_a_training(small_project):
    project = small_project()
    project.train_with(dataset="minimax_games", steps=1500)
    with project.start("dvc", "repro", "train@self_play") as first:
        project.wait_for(lambda: project.unfinished("state.npz"))
        games = project.hashes(".plan/inputs")
        project.replace(minimax_games={"games": 3000})
        project.run("dvc", "repro", "train@self_play", status=255)
        assert project.hashes(".plan/inputs") == games
        (run,) = project.mlflow_runs()
        assert run.info.status == "RUNNING"
        live = "strength/policy_score_against_minimax_depth_2"
        project.wait_for(lambda: live in project.mlflow_runs()[0].data.metrics)
        assert project.mlflow_runs()[0].info.status == "RUNNING"
    assert first.returncode == 0
    assert project.json("models/self_play/model.json")["games"] == 6000
