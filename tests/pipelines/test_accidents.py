"""Kills, collisions, moves and lost servers, on the real commands."""

import json
import os
import random
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import optuna
import psutil
import pytest

OUTPUTS = ("data", "models", "runs")
TRAINING = {"generations": 12, "games": 500, "steps": 20, "sims": 8, "layers": [32]}
EVALUATION = {"opponents": ["basic"], "games": 4, "sims": 4, "exam_sims": 4, "perfect_games": 1}
SWEEP = {"cpu_seconds": 0.7, "space": {"window": {"low": 0.2, "high": 0.9}}}


@pytest.fixture(scope="module")
def small_project(new_project):
    def make(**where):
        project = new_project(**where)
        project.replace(
            preset="default",
            methods={"self_play": TRAINING},
            minimax_games={"games": 6000},
            exam={"positions": 10},
            evaluation=EVALUATION,
            sweep=SWEEP,
        )
        return project

    return make


@pytest.fixture(scope="module")
def unbroken(small_project, tmp_path_factory):
    project, start = small_project(prefect=tmp_path_factory.mktemp("prefect")), time.monotonic()
    project.repro()
    project.seconds = time.monotonic() - start
    return project


def press_ctrl_c(project, process):
    os.killpg(process.pid, signal.SIGINT)


def kill_the_command(project, process):
    process.kill()


def kill_everything(project, process):
    for each in project.processes():
        with suppress(psutil.NoSuchProcess):
            each.kill()


ENDINGS = (press_ctrl_c, kill_the_command, kill_everything)


def cut_short(project, command, seconds, end):
    """Whether the command was still running by then."""
    with project.start(*command) as process:
        try:
            assert process.wait(seconds) == 0
        except subprocess.TimeoutExpired:
            end(project, process)
    project.wait_for(lambda: not project.processes(), 120)
    return process.returncode != 0


def assert_nothing_is_left_over(project):
    project.wait_for(lambda: not project.processes(), 120)
    assert "RUNNING" not in {run.info.status for run in project.mlflow_runs()}
    for table in ("flow_run", "task_run"):
        assert not project.prefect_rows(f"select name from {table} where state_type = 'RUNNING'")
    assert list(project.folder.rglob(".draft-*")) == []


def saved_states(project):
    return list(project.folder.glob(".unfinished/*/runs/*/*/state.npz"))


def later_generations(project):
    return list(project.folder.glob(".unfinished/*/runs/*/*/checkpoints/0006"))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_random_kills_from_the_first_start_on_change_no_byte(
    seed, small_project, unbroken, tmp_path
):
    project, chance, kills = small_project(prefect=tmp_path), random.Random(seed), 0
    while kills < 6:
        seconds = chance.uniform(0.02, 0.4) * unbroken.seconds
        if cut_short(project, ("dvc", "repro"), seconds, chance.choice(ENDINGS)):
            kills += 1
        else:
            assert project.hashes(*OUTPUTS) == unbroken.hashes(*OUTPUTS)
            project = small_project(prefect=tmp_path)
    project.repro()
    assert project.hashes(*OUTPUTS) == unbroken.hashes(*OUTPUTS)
    assert len(project.mlflow().search_model_versions()) == 1
    assert_nothing_is_left_over(project)


@pytest.mark.slow
def test_random_kills_of_a_sweep_lose_and_repeat_no_trial(small_project, unbroken, tmp_path):
    project, chance = small_project(prefect=tmp_path), random.Random(0)
    command = ("inarow", "sweep", "--trials", "30", "--json")
    for end in 2 * ENDINGS:
        assert cut_short(project, command, chance.uniform(0.02, 0.4) * unbroken.seconds, end)
    name = json.loads(project.run(*command).stdout)["study"]
    storage = f"sqlite:///{project.folder}/sweeps/sweeps.db"
    trials = optuna.load_study(study_name=name, storage=storage).trials
    assert len({trial.params["window"] for trial in trials}) == len(trials) == 30
    assert {trial.state.name for trial in trials} <= {"COMPLETE", "PRUNED"}
    children = [run for run in project.mlflow_runs() if run.info.run_name.startswith("trial")]
    assert len(children) == 30
    assert_nothing_is_left_over(project)


def test_a_killed_training_goes_on_where_it_was(small_project):
    project = small_project()
    with project.start("dvc", "repro", "train@self_play") as process:
        project.wait_for(lambda: later_generations(project))
        (first,) = project.folder.glob(".unfinished/*/runs/*/*/checkpoints/0001/model.onnx")
        kill_the_command(project, process)
    project.wait_for(lambda: not project.processes())
    written = first.stat().st_mtime_ns
    assert project.repro("train@self_play") == {"train@self_play"}
    assert first.stat().st_mtime_ns == written
    card = json.loads((project.folder / "models/self_play/model.json").read_text())
    assert (card["generation"], card["games"]) == (12, 6000)
    assert sorted(run.info.status for run in project.mlflow_runs()) == ["FINISHED", "KILLED"]
    assert_nothing_is_left_over(project)


@pytest.mark.slow
def test_work_left_by_other_settings_is_not_resumed(small_project, unbroken):
    project = small_project()
    project.replace(methods={"self_play": TRAINING | {"generations": 9}})
    with project.start("dvc", "repro") as process:
        project.wait_for(lambda: saved_states(project))
        kill_everything(project, process)
    project.replace(methods={"self_play": TRAINING})
    project.repro("train@self_play")
    assert project.hashes("models", "runs") == unbroken.hashes("models", "runs")


@pytest.mark.slow
def test_four_first_starts_at_once_succeed(small_project, tmp_path):
    project = small_project(prefect=tmp_path)
    command = ("inarow", "sweep", "--trials", "4", "--workers", "1")
    processes = [project.start(*command) for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    names = sorted(run.info.run_name.split()[0] for run in project.mlflow_runs())
    assert names == ["sweep", *["trial"] * 4]


@pytest.mark.slow
def test_a_copied_project_leaves_the_original_alone(unbroken, new_project):
    copy = new_project("déjà vu", empty=True)
    shutil.copytree(unbroken.folder, copy.folder)
    hidden = unbroken.folder.rename(unbroken.folder.with_name("hidden"))
    try:
        copy.run("inarow", "analyze", "--player", "net:model=models:/inarow-connect4@self_play")
        copy.replace(methods={"self_play": TRAINING | {"generations": 2}})
        copy.repro()
        assert not unbroken.folder.exists()
    finally:
        shutil.rmtree(unbroken.folder, ignore_errors=True)
        hidden.rename(unbroken.folder)


@pytest.mark.slow
def test_a_tracking_server_that_goes_away_costs_no_training(small_project, unbroken, serve):
    project = small_project()
    env = project.env | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "INAROW_TEST_PROJECT": ""}
    server = serve("mlflow server --workers 1 --host 127.0.0.1 --port {port}", env)
    project.env["MLFLOW_TRACKING_URI"] = f"http://ada:hunter2@127.0.0.1:{server.port}"
    with project.start("dvc", "repro") as process:
        project.wait_for(lambda: saved_states(project))
        os.killpg(server.pid, signal.SIGKILL)
    assert process.returncode != 0
    assert project.hashes(*OUTPUTS) == unbroken.hashes(*OUTPUTS)
    failed = project.run("dvc", "repro", status=255)
    assert "MLflow at http://***@127.0.0.1" in failed.stderr
    assert "hunter2" not in failed.stdout + failed.stderr
    del project.env["MLFLOW_TRACKING_URI"]
    assert project.repro() == set()
    assert len(project.mlflow().search_model_versions()) == 1


@pytest.mark.slow
def test_a_diverged_training_fails_loudly_and_registers_nothing(small_project):
    project = small_project()
    project.replace(methods={"self_play": TRAINING | {"learning_rate": 1e30}})
    assert "training diverged" in project.run("dvc", "repro", status=255).stderr
    assert [run.info.status for run in project.mlflow_runs()] == ["FAILED"]
    assert not project.mlflow().search_model_versions()
    assert not (project.folder / "models/self_play").exists()
