"""The examples of docs/methods.md, through the pipeline."""

import json
import re

import pytest
from ruamel.yaml import YAML


@pytest.fixture(scope="module")
def club_project(small_project, example):
    def make():
        project = small_project()
        project.write("games/club.csv", example("methods.md", "Your own games", "csv"))
        project.write("my_players.py", example("methods.md", "Your own player", "python"))
        project.replace(**YAML().load(example("methods.md", "Your own games", "yaml")))
        project.edit("steps: 160", "steps: 40")
        project.edit("- basic", "- python:my_players:central")
        return project

    return make


@pytest.fixture(scope="module")
def project(club_project):
    project = club_project()
    project.stages = project.repro("train@club")
    return project


@pytest.mark.slow
def test_a_network_learns_the_users_games(project):
    card = json.loads((project.folder / "models/club/model.json").read_text())
    assert card["games"] == 3
    assert project.stages == {"own_games", "train@club"}
    done = project.run("inarow", "analyze", "4343", "--player", "net:model=models/club,sims=0")
    assert "best 5" in done.stdout


@pytest.mark.slow
def test_the_users_player_and_games_count_as_inputs_and_can_be_swept(project):
    project.repro()
    assert "python:my_players:central" in (project.folder / "reports/report.html").read_text()
    with (project.folder / "my_players.py").open("a") as module:
        module.write("EDITED = True\n")
    assert project.repro("evaluate") == {"evaluate"}
    with (project.folder / "games/club.csv").open("a") as games:
        games.write("2026-03-03,1212121,\n")
    assert project.repro("train@club") == {"own_games", "train@club"}
    project.replace(sweep={"cpu_seconds": 4, "space": {"steps": [1, 2]}})
    done = project.run("inarow", "sweep", "--method", "club", "--trials", "1", "--json")
    assert json.loads(done.stdout)["trials"]["complete"] == 1
    (trial,) = [run for run in project.mlflow_runs() if run.info.run_name == "trial 0"]
    assert trial.data.metrics["generations"] > 8  # more than the method has


@pytest.mark.slow
@pytest.mark.parametrize("command", ["repro", "exp run", "exp run --temp"])
def test_new_methods_get_their_datasets_in_a_fresh_project(club_project, command):
    project, small = club_project(), {"generations": 2, "steps": 5, "layers": [16]}
    datasets = {"club": "games/club.csv", "pupil": "minimax_games"}
    project.replace(methods={name: small | {"dataset": d} for name, d in datasets.items()})
    project.run("dvc", "add", "games/club.csv")
    project.commit()
    done = project.run("dvc", *command.split())
    for stage in ("minimax_games", "own_games"):
        assert done.stdout.count(f"Running stage '{stage}'") == 1
    games = {run.info.run_name.split(",")[0]: run.data.metrics for run in project.mlflow_runs()}
    assert [games[name]["games/total"] for name in datasets] == [3, 6000]
    if "--temp" not in command:
        assert project.repro() == set()


@pytest.mark.slow
@pytest.mark.parametrize("dataset", ["games/club.csv", "minimax_games"])
def test_a_temporary_experiment_of_one_method_gets_its_dataset(club_project, dataset):
    project = club_project()
    project.edit("games/club.csv", dataset)
    project.run("dvc", "add", "games/club.csv")
    project.commit()
    done = project.run("dvc", "exp", "run", "--temp", "train@club")
    assert len(project.stages_in(done)) == 2
    (run,) = project.mlflow_runs()
    assert run.data.metrics["games/total"] == (6000 if dataset == "minimax_games" else 3)


@pytest.mark.slow
def test_the_studies_systems_are_methods_like_any_other(new_project):
    project = new_project()
    small = {"generations": 2, "games": 200, "steps": 5}
    methods = {
        "table": {"learner": "pattern_table"},
        "lines": {"learner": "line_network", "sims": 2},
        "essay": {"architecture": "inarow.study.networks:policy", "target": "winner", "sims": 0},
    }
    project.replace(methods={name: small | method for name, method in methods.items()})
    project.edit("training: {generations: 3, games: 1000, steps: 40}", "seeds: [1]")
    project.edit("cpu_seconds: 20", "cpu_seconds: 2")
    project.repro()
    versions = project.mlflow().search_model_versions()
    assert {version.tags["method"] for version in versions} == set(methods)
    project.run("inarow", "match", "net:model=models:/inarow-connect4@table,sims=20", "basic")
    assert "is a table" in project.run("inarow", "promote", "models/table", status=2).stderr
    done = project.run("inarow", "sweep", "--method", "table", "--trials", "1", "--json")
    assert json.loads(done.stdout)["trials"]["complete"] == 1


@pytest.mark.slow
def test_methods_on_a_budget_share_their_sets_and_can_be_repeated(small_project):
    project, pupil = small_project(), {"dataset": "minimax_games", "layers": [16]}
    shallow = pupil | {"minimax_games": {"depth": 2}}
    methods = {"muon": shallow, "adam": shallow | {"optimizer": "adam"}, "usual": pupil}
    project.replace(methods=methods, cpu_seconds=6)
    project.repro()
    assert project.output.stdout.count("minimax_games@depth=2: ") == 1
    cards = {name: project.json(f"models/{name}/model.json") for name in methods}
    assert cards["muon"]["games_sha256"] == cards["adam"]["games_sha256"]
    assert cards["muon"]["games"] > cards["usual"]["games"]

    counts = YAML().load(re.search("give the method (.*)", project.output.stdout)[1])
    project.replace(methods={"muon": pupil | counts}, cpu_seconds=None)
    project.repro("train@muon")
    again = project.json("models/muon/model.json")
    assert (again["files"], again["games"]) == (cards["muon"]["files"], cards["muon"]["games"])
