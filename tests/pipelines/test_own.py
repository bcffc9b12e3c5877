"""The examples of docs/own.md, through the pipeline."""

import json
import re
from pathlib import Path

import pytest
from ruamel.yaml import YAML

PAGE = (Path(__file__).parents[2] / "docs/own.md").read_text("utf-8")


def example(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.S)[1]


@pytest.fixture(scope="module")
def project(new_project):
    project = new_project()
    (project.folder / "games").mkdir()
    (project.folder / "games/club.csv").write_text(example("csv"))
    (project.folder / "my_players.py").write_text(example("python"))
    project.replace(**YAML().load(example("yaml")))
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
