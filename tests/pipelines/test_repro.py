"""The smoke setting, through real DVC, Prefect and MLflow, in a project of its own."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from itertools import combinations

import pandas as pd
import pytest
from ruamel.yaml import YAML

from inarow.support.jit import COMPILING

STRENGTH = "strength/policy_score_against_minimax_depth_2"
METHODS = ["imitate_minimax", "versus_minimax", "self_play"]


@pytest.fixture(scope="module")
def project(new_project, closed_port):
    """With a path that looks like a URL's, and behind proxies that take no calls."""
    project = new_project("my 100%20 project?")
    project.env = {k: v for k, v in project.env.items() if not k.lower().endswith("_proxy")}
    project.env["HTTP_PROXY"] = f"http://127.0.0.1:{closed_port}"
    project.env["ALL_PROXY"] = f"socks5://127.0.0.1:{closed_port}"
    project.stages = project.repro()
    project.first_output = project.output
    project.commit()
    return project


def test_a_good_run_is_quiet_and_ends_in_a_verdict(project):
    trained = {f"train@{method}" for method in METHODS}
    datasets = {"minimax_games", "more_minimax_games", "own_games"}
    assert project.stages == datasets | {"exam", "evaluate", "report"} | trained
    assert re.search("At equal CPU time|Of the finished models", project.first_output.stdout)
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
    first = project.run("git", "rev-list", "HEAD").stdout.split()[-1]
    assert page.count(f'title="{first}"') == 1 + len(METHODS)  # the evaluation's, and theirs
    assert "The preset is <code>smoke</code>" in page
    links = re.findall(r'(?:src|href)="(.{5})', page)
    assert links == ["data:"] * 4


def test_dvc_shows_metrics_and_plots(project):
    shown = json.loads(project.run("dvc", "metrics", "show", "--json").stdout)
    assert list(shown[""]["data"]["reports/metrics.json"]["data"]) == METHODS
    assert "mistake_rate_search_high" in project.run("dvc", "metrics", "show").stdout
    project.run("dvc", "plots", "show")
    assert "self_play, validation/loss" in (project.folder / "dvc_plots/index.html").read_text()


def test_prefect_recorded_the_flows_and_their_tasks(project):
    flows = dict(project.prefect_rows("select name, state_type from flow_run"))
    tasks = [name for (name,) in project.prefect_rows("select name from task_run")]
    stages = ["minimax games", "exam", *METHODS, "evaluate", "report", "publish"]
    assert flows.items() >= dict.fromkeys(stages, "COMPLETED").items()
    assert tasks.count("fit generation 3") == len(METHODS)


def test_each_flow_has_its_parameters_logs_and_summary(project):
    for table, column in (("log", "message"), ("artifact", "data")):
        query = f"select r.name, {column} from flow_run r join {table} t on flow_run_id = r.id"
        rows = project.prefect_rows(query)
        assert {name for name, _ in rows} == {
            "minimax games",
            "more minimax games",
            "own games",
            "exam",
            *METHODS,
            "evaluate",
            "report",
            "publish",
        }
        assert any(name == "self_play" and "3,000 games" in text for name, text in rows)
    ((given,),) = project.prefect_rows("select parameters from flow_run where name = 'self_play'")
    assert json.loads(given)["settings"]["generations"] == 3


def test_the_users_own_prefect_database_is_left_alone(project):
    (database,) = (project.home / ".prefect").glob("prefect.db*")
    assert database.read_text() == "not a database"


def test_a_good_run_leaves_no_work_behind(project):
    assert [path for path in (project.folder / ".unfinished").iterdir() if path.is_dir()] == []
    assert [path.name for path in project.folder.parent.iterdir()] == [project.folder.name]
    assert project.run("git", "status", "--porcelain").stdout == ""


def test_mlflow_has_runs_with_curves_and_lineage(project):
    runs = {run.info.run_name: run for run in project.mlflow_runs()}
    trainings = [f"{method}, seed 1" for method in METHODS]
    assert set(runs) == {"comparison", *trainings, *(f"evaluation of {t}" for t in trainings)}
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
    assert [m.step for m in client.get_metric_history(run.info.run_id, STRENGTH)] == [0, 1, 2, 3]
    comparison, figures = runs["comparison"].info.run_id, runs["evaluation of self_play, seed 1"]
    assert "plots/ratings.png" in [file.path for file in client.list_artifacts(comparison, "plots")]
    assert figures.data.tags["mlflow.parentRunId"] == comparison
    assert figures.data.tags["training_run"] == run.info.run_id


def test_the_params_are_the_settings_that_shaped_each_run(project):
    params = {run.info.run_name: run.data.params for run in project.mlflow_runs()}
    imitating, playing = params["imitate_minimax, seed 1"], params["self_play, seed 1"]
    games = {"minimax_games.depth": "4", "minimax_games.stop_chance": "0.0", "preset": "smoke"}
    assert imitating.items() >= games.items()
    assert not {"stop_chance", "sims", "games", "opponent"} & set(imitating)
    assert {"stop_chance", "sims", "games"} <= set(playing)
    assert not [key for key in playing if key.startswith("minimax_games") or key == "opponent"]
    measured = {"exam.positions": "10", "evaluation.sims": "16", "preset": "smoke"}
    for name in ("comparison", "evaluation of self_play, seed 1"):
        assert params[name].items() >= measured.items()


def test_a_logged_model_shows_its_version_data_and_strength(project):
    client = project.mlflow()
    version = client.get_model_version_by_alias("inarow-connect4", "self_play")
    model = client.get_logged_model(version.source.removeprefix("models:/"))
    (registered,) = json.loads(model.tags["mlflow.modelVersions"])
    assert str(registered["version"]) == str(version.version)
    metrics = {metric.key: metric for metric in model.metrics}
    games = metrics["games/learnt_from"]
    assert (games.value, games.dataset_name) == (3000, "self_play games")
    elo = project.json("reports/evaluation.json")["ratings"]["self_play (alone)"]["elo"]
    assert metrics["elo_policy_only"].value == pytest.approx(elo, abs=1)


def test_a_match_appears_under_both_players(project):
    metrics = {run.info.run_name: run.data.metrics for run in project.mlflow_runs()}
    for one, other in combinations(METHODS, 2):
        scores = [
            metrics[f"evaluation of {a}, seed 1"][f"score_with_search/against_{b}_with_search"]
            for a, b in ((one, other), (other, one))
        ]
        assert sum(scores) == pytest.approx(1)


def test_the_registered_model_picks_moves(project, tmp_path):
    uri = "models:/inarow-connect4@self_play"
    script = (
        f"import mlflow, pandas; mlflow.set_tracking_uri('{project.mlflow().tracking_uri}');"
        f"model = mlflow.pyfunc.load_model('{uri}', dst_path='{tmp_path}');"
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


def test_an_experiment_deletes_no_file_of_the_users_and_dvc_stores_all_of_ours(project):
    stages = YAML().load(project.folder / "dvc.lock")["stages"].values()
    folders = [out for stage in stages for out in stage.get("outs", []) if "nfiles" in out]
    mine = []
    for out in folders:
        folder = project.folder / out["path"]
        assert sum(file.is_file() for file in folder.rglob("*")) == out["nfiles"]
        if not out["path"].startswith(".plan"):
            mine.append(folder / "thesis.png")
            mine[-1].write_text("mine")
    failed = project.run("dvc", "exp", "run", status=255)
    for file in mine:
        file.unlink()
    assert "data/exam/thesis.png" in failed.stderr


def test_a_misspelt_param_stops_the_first_stage(project):
    project.edit("learning_rate:", "lerning_rate:")
    failed = project.run("dvc", "repro", status=255)
    project.edit("lerning_rate:", "learning_rate:")
    assert "training.lerning_rate is not a setting: did you mean learning_rate?" in failed.stderr
    assert re.findall(r"Running stage '(.+)'", failed.stdout) == ["plan"]
    assert "Traceback" not in failed.stderr


@pytest.mark.slow
def test_a_temporary_experiment_retrains_one_method_and_logs_to_the_project(new_project):
    project = new_project()  # DVC cannot copy one whose path has a `%`
    project.repro()
    project.commit()
    change, before = "methods.versus_minimax.opponent=basic", project.finished_runs()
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
    after = project.finished_runs()
    assert {run_id: after[run_id] for run_id in before} == before


def test_another_evaluation_is_another_run(project):
    before = project.finished_runs()
    project.edit("  sims: 100", "  sims: 8")
    assert project.repro() == {"evaluate", "report"}
    assert "evaluation.sims is 8, as you set it" in project.output.stdout  # and not the preset's
    after = project.finished_runs()
    assert {run_id: after.pop(run_id) for run_id in before} == before
    new = {run["info"]["run_name"]: run["data"]["params"] for run, *_ in after.values()}
    assert set(new) == {"comparison #2", *(f"evaluation of {m}, seed 1 #2" for m in METHODS)}
    assert {params["evaluation.sims"] for params in new.values()} == {"8"}


@pytest.mark.slow
def test_a_deleted_store_is_restored_without_training(project):
    (project.folder / "mlflow.db").unlink()
    assert project.repro() == set()
    with closing(sqlite3.connect(project.folder / "mlflow.db")) as store:
        assert store.execute("select count(*) from runs").fetchone() == (7,)
        query = (
            "select value from tags join runs using (run_uuid) "
            "where key = 'mlflow.source.git.commit' and name = 'self_play, seed 1'"
        )
        commits = project.run("git", "rev-list", "HEAD").stdout.split()
        assert store.execute(query).fetchall() == [(commits[-1],)] != [(commits[0],)]


@pytest.mark.slow
def test_several_seeds_and_a_method_that_continues_from_a_model(project):
    shutil.copytree(project.folder / "models/imitate_minimax", project.folder / "start")
    project.edit("seeds: [1]", "seeds: [1, 2]")
    params = project.folder / "params.yaml"
    methods = "\nmethods:\n  self_play: {}\n  fine_tune: {init_from: start}\n\ntraining:"
    params.write_text(re.sub(r"\nmethods:.*?\ntraining:", methods, params.read_text(), flags=re.S))
    project.repro()
    assert "minimax plays no games" in project.output.stdout
    with closing(sqlite3.connect(project.folder / "mlflow.db")) as store:
        query = (
            "select name, value from metrics join runs using (run_uuid) "
            "where key = 'elo_policy_only' and name like 'evaluation of fine_tune%'"
        )
        by_seed = project.json("reports/evaluation.json")["methods"]["fine_tune"]["by_seed"]
        elo = {f"evaluation of fine_tune, seed {s}": by_seed[s]["elo"]["alone"] for s in "12"}
        assert dict(store.execute(query)) == elo and len(set(elo.values())) == 2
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
    command = "inarow", "analyze", "--player", "net:model=models/self_play"
    project.run(*command)  # on the model's own board
    refused = project.run(*command, "--game", "connect4", status=2)
    assert f"plays {game}, not connect4" in refused.stderr
