"""DVC deletes a stage's outputs before it runs, but never a file of the user's among them."""

import sys
from pathlib import Path

import pytest

from inarow.support.errors import InputError
from inarow_pipelines.plan import plan

RUN = Path(__file__).parents[2] / "run"
MINE = [
    "data/minimax_games/mine.txt",
    "runs/minimax_games.json",
    "data/own_games/mine.txt",
    "data/exam/mine.txt",
    "data/exam/test.jsonl",
    "models/self_play/model.onnx",
    "runs/self_play/notes/mine.txt",
    "reports/evaluation.json",
    "reports/metrics.json",
    "reports/checkpoints.csv",
    "reports/plots/mine.csv",
    "reports/report.html",
    "reports/figures/thesis.png",
    "reports/figures/__pycache__/mine.pyc",  # which DVC ignores, and deletes all the same
]


def test_a_file_in_any_output_is_named(small_project, monkeypatch):
    project = small_project()
    monkeypatch.chdir(project.folder)
    monkeypatch.setattr(sys, "argv", ["plan"])
    project.write("reports/beside_the_outputs.txt", "mine")
    for name in MINE:
        file = project.write(name, "mine")
        with pytest.raises(InputError, match=f"first: {name}$"):
            plan()
        file.unlink()
    plan()


def test_dvc_stops_before_it_deletes_anything(small_project):
    project = small_project()
    files = [project.write(name, "mine") for name in MINE]
    failed = project.run("dvc", "repro", status=255)
    assert project.stages_in(failed) == set()
    assert "data/exam/mine.txt" in failed.stderr and "Traceback" not in failed.stderr
    assert "data/exam/mine.txt" in project.run(RUN, "dvc", "exp", "run", status=2).stderr
    assert [file.read_text() for file in files] == ["mine"] * len(MINE)


@pytest.mark.slow
def test_files_that_come_during_a_run_or_after_it_are_kept(small_project):
    project = small_project()
    with project.start("dvc", "repro", "own_games", "exam") as process:
        project.wait_for(lambda: list(project.folder.glob(".unfinished/own_games-*")))
        mine = project.write("data/exam/mine.txt", "mine")
    assert process.returncode != 0
    assert mine.read_text() == "mine"
    mine.unlink()
    project.repro("own_games")
    edited = project.write("data/own_games/index.json", "mine")
    assert "own_games/index.json" in project.run("dvc", "repro", "--force", status=255).stderr
    assert edited.read_text() == "mine"


@pytest.mark.slow
def test_outputs_that_are_links_to_the_cache_are_made_again_and_promoted(small_project):
    project = small_project()
    project.run("dvc", "config", "cache.type", "symlink")
    project.replace(promotion={"least_scores": {"random": 0.5}, "most_mistakes": 1.0})
    project.repro()
    assert (project.folder / "models/self_play/model.onnx").is_symlink()
    assert project.repro() == set()
    project.train_with(generations=11)
    assert project.repro() == {"train@self_play", "evaluate", "report"}
    before = project.finished_runs()
    project.run("inarow", "promote", "models/self_play", "--new-line")
    assert not (project.folder / "champion/connect4/model.onnx").is_symlink()
    after = project.finished_runs()
    assert {run_id: after[run_id] for run_id in before} == before
    assert ("promote", "COMPLETED") in project.prefect_rows("select name, state_type from flow_run")
