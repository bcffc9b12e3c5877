"""The smoke setting, through real DVC, Prefect and MLflow, in a project of its own."""

import json
import re
import shutil

import pandas as pd
import pytest

from inarow.support.jit import COMPILING

METHODS = ["imitate_minimax", "versus_minimax", "self_play"]


@pytest.fixture(scope="module")
def project(new_project):
    project = new_project()
    project.stages = project.repro()
    project.first_output = project.output
    project.commit()
    return project


def test_a_good_run_is_quiet_and_ends_in_a_verdict(project):
    trained = {f"train@{method}" for method in METHODS}
    assert project.stages == {"minimax_games", "own_games", "exam", "evaluate", "report"} | trained
    assert "At equal CPU time" in project.first_output.stdout
    chatter = [line for line in project.first_output.stderr.splitlines() if line.strip()]
    assert [line for line in chatter if " left" not in line and COMPILING not in line] == []


def test_pandas_opens_the_datasets(project):
    assert len(pd.read_parquet(project.folder / "data/minimax_games")) == 3000
    assert len(pd.read_parquet(project.folder / "runs/self_play/seed-1/games")) == 3000


def test_every_method_beats_the_untrained_control(project):
    ratings = json.loads((project.folder / "reports/evaluation.json").read_text())["ratings"]
    for method in METHODS:
        assert ratings[f"{method} (alone)"]["elo"] > ratings["untrained (alone)"]["elo"] + 100


def test_the_report_is_self_contained(project):
    page = (project.folder / "reports/report.html").read_text()
    assert "do not cover seed-to-seed" in page
    links = re.findall(r'(?:src|href)="(.{5})', page)
    assert links == ["data:"] * 4


def test_dvc_shows_metrics_and_plots(project):
    shown = json.loads(project.run("dvc", "metrics", "show", "--json").stdout)
    assert list(shown[""]["data"]["reports/metrics.json"]["data"]) == METHODS
    project.run("dvc", "plots", "show")
    assert "self_play, validation/loss" in (project.folder / "dvc_plots/index.html").read_text()


def test_prefect_recorded_the_flows_and_their_tasks(project):
    flows = dict(project.prefect_rows("select name, state_type from flow_run"))
    tasks = [name for (name,) in project.prefect_rows("select name from task_run")]
    stages = ["minimax games", "exam", *METHODS, "evaluate", "report", "publish"]
    assert flows.items() >= dict.fromkeys(stages, "COMPLETED").items()
    assert tasks.count("fit generation 3") >= len(METHODS)


def test_mlflow_has_runs_with_curves_and_lineage(project):
    runs = {run.info.run_name: run for run in project.mlflow_runs()}
    assert set(runs) == {"comparison", *(f"{method}, seed 1" for method in METHODS)}
    run, client = runs["self_play, seed 1"], project.mlflow()
    card = json.loads((project.folder / "models/self_play/model.json").read_text())
    assert runs["imitate_minimax, seed 1"].info.end_time < run.info.start_time
    assert run.data.params["generations"] == "3"
    assert run.data.tags["games_sha256"] == card["games_sha256"]
    assert run.data.tags["mlflow.source.git.commit"] in project.run("git", "log").stdout
    assert [m.step for m in client.get_metric_history(run.info.run_id, "validation/loss")] == [
        1,
        2,
        3,
    ]
    assert "plots/ratings.png" in [
        file.path for file in client.list_artifacts(run.info.run_id, "plots")
    ]


def test_the_registered_model_picks_moves(project):
    uri = "models:/inarow-connect4@self_play"
    script = (
        "import mlflow, pandas;"
        f"model = mlflow.pyfunc.load_model('{uri}');"
        "print(model.predict(pandas.DataFrame({'moves': ['121212', '12121']})).move.tolist())"
    )
    assert project.run("python", "-c", script).stdout.strip() == "[1, 1]"
    by_uri, by_folder = (
        project.run("inarow", "analyze", "44", "--player", f"net:model={model}").stdout
        for model in (uri, "models/self_play")
    )
    assert by_uri == by_folder


def test_a_second_run_does_nothing(project):
    runs = len(project.mlflow_runs())
    assert project.repro() == set()
    assert len(project.mlflow_runs()) == runs


def test_a_misspelt_param_stops_the_first_stage(project):
    project.edit("learning_rate:", "lerning_rate:")
    failed = project.run("dvc", "repro", status=255)
    project.edit("lerning_rate:", "learning_rate:")
    assert "training.lerning_rate is not a setting: did you mean learning_rate?" in failed.stderr
    assert re.findall(r"Running stage '(.+)'", failed.stdout) == ["plan"]
    assert "Traceback" not in failed.stderr


def test_a_temporary_experiment_retrains_one_method_and_logs_to_the_project(project):
    change = "methods.versus_minimax.opponent=basic"
    done = project.run("dvc", "exp", "run", "--temp", "--name", "trial", "-S", change)
    assert re.findall(r"Running stage 'train@(.+)'", done.stdout) == ["versus_minimax"]
    (run,) = [
        r for r in project.mlflow_runs() if r.info.run_name == "versus_minimax, seed 1 (trial)"
    ]
    assert run.data.params["opponent"] == "basic"
    project.run("inarow", "analyze", "--player", "net:model=models:/inarow-connect4@versus_minimax")
    assert (
        "versus_minimax.elo_alone" in project.run("dvc", "metrics", "diff", "HEAD", "trial").stdout
    )


@pytest.mark.slow
def test_a_deleted_store_is_restored_without_training(project):
    (project.folder / "mlflow.db").unlink()
    assert project.repro() == set()
    done = project.run(
        "python", "-c", "import mlflow; print(len(mlflow.search_runs(search_all_experiments=True)))"
    )
    assert done.stdout.strip() == "4"


@pytest.mark.slow
def test_several_seeds_and_a_method_that_continues_from_a_model(project):
    shutil.copytree(project.folder / "models/imitate_minimax", project.folder / "start")
    project.edit("seeds: [1]", "seeds: [1, 2]")
    params = project.folder / "params.yaml"
    methods = "\nmethods:\n  self_play: {}\n  fine_tune: {init_from: start}\n\ntraining:"
    params.write_text(re.sub(r"\nmethods:.*?\ntraining:", methods, params.read_text(), flags=re.S))
    assert "minimax_games" not in project.repro()
    assert "between 2 training seeds" in (project.folder / "reports/report.html").read_text()
    card = json.loads((project.folder / "models/fine_tune/model.json").read_text())
    assert card["parent"]["source"] == "start"


@pytest.mark.slow
@pytest.mark.parametrize(("game", "has_exam"), [("tictactoe", True), ("five_in_a_row", False)])
def test_one_param_switches_the_board(new_project, game, has_exam):
    project = new_project()
    project.edit("game: connect4", f"game: {game}")
    project.repro()
    evaluation = json.loads((project.folder / "reports/evaluation.json").read_text())
    assert evaluation["game"] == game
    elo = {name: rating["elo"] for name, rating in evaluation["ratings"].items()}
    assert elo["self_play (alone)"] > elo["untrained (alone)"]

    page = (project.folder / "reports/report.html").read_text()
    assert ("The exam was skipped" in page) != has_exam
    assert ("skipped" in project.run("dvc", "metrics", "show").stdout) != has_exam
    project.run("dvc", "plots", "show")
    player = f"net:model=models:/inarow-{game}@self_play"
    project.run("inarow", "analyze", "b2", "--game", game, "--player", player)
    refused = project.run("inarow", "analyze", "--player", "net:model=models/self_play", status=2)
    assert f"plays {game}, not connect4" in refused.stderr
