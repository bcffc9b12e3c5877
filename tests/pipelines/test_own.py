"""The examples of docs/methods.md, through the pipeline."""

import json

import pytest
from ruamel.yaml import YAML


@pytest.fixture(scope="module")
def project(new_project, example):
    project = new_project()
    (project.folder / "games").mkdir()
    (project.folder / "games/club.csv").write_text(example("methods.md", "Your own games", "csv"))
    (project.folder / "my_players.py").write_text(
        example("methods.md", "Your own player", "python")
    )
    project.replace(**YAML().load(example("methods.md", "Your own games", "yaml")))
    project.edit("[random, basic, ", '["python:my_players:central", ')
    project.repro("train@club")
    return project


def test_a_network_learns_the_users_games(project):
    card = json.loads((project.folder / "models/club/model.json").read_text())
    assert card["games"] == 3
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
    project.edit("cpu_seconds: 20", "cpu_seconds: 2")
    done = project.run("inarow", "sweep", "--method", "club", "--trials", "1", "--json")
    assert json.loads(done.stdout)["trials"]["fail"] == 0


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
