"""Kills and collisions, on the real commands."""

import json
import os
import random
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import numpy as np
import optuna
import psutil
import pytest

REPRO = (Path(__file__).parents[2] / "run", "dvc", "repro")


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


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "wanted"), [(0, 3), (1, 10), (2, 10)])
def test_random_kills_from_the_first_start_on_change_no_byte(seed, wanted, small_project, unbroken):
    project, chance, kills = small_project(), random.Random(seed), 0
    while kills < wanted:
        seconds = chance.uniform(0.02, 0.4) * unbroken.seconds
        if cut_short(project, REPRO, seconds, ENDINGS[kills % len(ENDINGS)]):
            kills += 1
        else:
            assert project.outputs() == unbroken.outputs()
            assert_nothing_is_left_over(project)
            project = small_project()
    project.run(*REPRO)
    assert project.outputs() == unbroken.outputs()
    assert len(project.mlflow().search_model_versions()) == 1
    assert_nothing_is_left_over(project)


@pytest.mark.slow
def test_random_kills_of_a_sweep_lose_and_repeat_no_trial(small_project, unbroken):
    project, chance = small_project(), random.Random(0)
    command = ("inarow", "sweep", "--trials", "30", "--json")
    for end in 2 * ENDINGS:
        assert cut_short(project, command, chance.uniform(0.02, 0.4) * unbroken.seconds, end)
    name = json.loads(project.run(*command).stdout)["study"]
    storage = f"sqlite:///{project.folder}/sweeps/sweeps.db"
    trials = optuna.load_study(study_name=name, storage=storage).trials
    killed = [trial for trial in trials if "reason" not in trial.user_attrs]
    trials = [trial for trial in trials if trial not in killed]
    windows = {trial.params["window"] for trial in trials}
    assert len(windows) == len(trials) == 30
    assert {trial.params["window"] for trial in killed if trial.params} <= windows
    assert {trial.state.name for trial in trials} <= {"COMPLETE", "PRUNED"}
    children = [run for run in project.mlflow_runs() if run.info.run_name.startswith("trial")]
    assert len(children) == 30
    assert_nothing_is_left_over(project)


def test_a_lock_that_a_kill_left_empty_is_cleared(small_project):
    project = small_project()
    (project.folder / ".dvc/tmp").mkdir()
    (project.folder / ".dvc/tmp/rwlock").touch()
    assert "Running stage 'plan'" in project.run(*REPRO, "plan").stdout


def test_a_killed_training_goes_on_where_it_was(small_project):
    project = small_project()
    with project.start("dvc", "repro", "train@self_play") as process:
        project.wait_for(lambda: project.unfinished("checkpoints/0006"))
        kill_the_command(project, process)
    project.wait_for(lambda: not project.processes())
    (state,) = project.unfinished("state.npz")
    before = json.loads(np.load(state)["history"].tobytes())["generations"]
    assert project.repro("train@self_play") == {"train@self_play"}
    after = project.json("runs/self_play/seed-1/history.json")["generations"]
    assert len(before) > 4 and after[: len(before)] == before  # with their times
    card = json.loads((project.folder / "models/self_play/model.json").read_text())
    assert (card["generation"], card["games"]) == (12, 6000)
    assert sorted(run.info.status for run in project.mlflow_runs()) == ["FINISHED", "KILLED"]
    assert_nothing_is_left_over(project)


@pytest.mark.slow
def test_work_left_by_other_settings_is_not_resumed(small_project, unbroken):
    project = small_project()
    project.train_with(generations=9)
    with project.start("dvc", "repro") as process:
        project.wait_for(lambda: project.unfinished("state.npz"))
        kill_everything(project, process)
    project.train_with()
    project.repro("train@self_play")
    assert project.hashes("models", "runs") == unbroken.hashes("models", "runs")


@pytest.mark.slow
def test_four_first_starts_at_once_succeed(small_project):
    project = small_project()
    command = ("inarow", "sweep", "--trials", "4", "--workers", "1")
    processes = [project.start(*command) for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    names = sorted(run.info.run_name.split()[0] for run in project.mlflow_runs())
    assert names == ["sweep", *["trial"] * 4]
