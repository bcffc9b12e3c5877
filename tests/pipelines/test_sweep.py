"""`inarow sweep` through real Optuna, Prefect and MLflow."""

import json
import os
import signal

import optuna
import pytest

from inarow.settings.params import load_settings

# It learns next to nothing, so that any sound trial beats it.
POOR = {"generations": 3, "games": 800, "steps": 150, "batch_size": 256, "sims": 8, "layers": [32]}
SWEEP = {"cpu_seconds": 2.0, "scale": 0.25, "sims": 0, "confirm_seeds": 1}
RATES = {"learning_rate": {"low": 0.01, "high": 0.02}}


def sweeping(new_project, space, **settings):
    project = new_project()
    methods = {"self_play": POOR | {"learning_rate": 1e-7} | settings}
    project.replace(
        preset="default", methods=methods, exam={"positions": 150}, sweep=SWEEP | {"space": space}
    )
    return project


def trials_of(project):
    storage = f"sqlite:///{project.folder}/sweeps/sweeps.db"
    if not (project.folder / "sweeps/sweeps.db").exists():
        return []
    names = optuna.get_all_study_names(storage)
    return [t for name in names for t in optuna.load_study(study_name=name, storage=storage).trials]


def counted(project):
    """Without those that were killed, and so were run again."""
    return [trial for trial in trials_of(project) if "reason" in trial.user_attrs]


def states_of(project):
    return [trial.state.name for trial in trials_of(project)]


@pytest.fixture(scope="module")
def project(new_project):
    """A sweep that was killed in the middle of a trial, and run again."""
    project, command = sweeping(new_project, RATES), ("inarow", "sweep", "--trials", "4", "--json")
    with project.start(*command, "--workers", "1") as process:
        project.wait_for(lambda: [bool(t.params) for t in trials_of(project)][1:] == [True])
        process.kill()
    project.wait_for(lambda: not project.processes())
    project.before = trials_of(project)
    project.result = json.loads(project.run(*command, "--workers", "2").stdout)
    return project


def test_a_killed_sweep_resumes_with_no_trial_lost_or_repeated(project):
    after = trials_of(project)
    assert [trial.state.name for trial in project.before] == ["COMPLETE", "RUNNING"]
    assert states_of(project) == ["COMPLETE", "FAIL", *["COMPLETE"] * 3]
    assert [trial.params for trial in after[:2]] == [trial.params for trial in project.before]
    killed = after.pop(1)
    assert killed.params in [trial.params for trial in after]
    assert after[0].datetime_complete == project.before[0].datetime_complete
    assert len({trial.params["learning_rate"] for trial in after}) == 4
    assert project.result["best"]["loss"] == min(trial.value for trial in after)
    flows = "select state_type from flow_run where name = 'sweep'"
    assert sorted(project.prefect_rows(flows))[-2:] == [("COMPLETED",), ("CRASHED",)]


def test_mlflow_has_one_parent_with_plots_and_a_child_for_each_trial(project):
    runs = {run.info.run_name: run for run in project.mlflow_runs()}
    parent = runs.pop(f"sweep {project.result['study']}")
    assert len(project.mlflow_runs()) == 5
    assert {run.info.status for run in project.mlflow_runs()} == {"FINISHED"}
    for trial in counted(project):
        child = runs[f"trial {trial.number}"].data
        assert child.tags["mlflow.parentRunId"] == parent.info.run_id
        assert child.metrics["validation_mistake_rate"] == trial.value
    plots = project.mlflow().list_artifacts(parent.info.run_id, "plots")
    assert [plot.path for plot in plots] == ["plots/history.png", "plots/importance.png"]


@pytest.mark.slow
def test_apply_confirms_the_best_trial_and_no_finished_run_changes(project):
    before, command = project.finished_runs(), ("inarow", "sweep", "--trials", "5", "--apply")
    result = json.loads(project.run(*command, "--json", "--workers", "1").stdout)
    after = project.finished_runs()
    assert {run_id: after[run_id] for run_id in before} == before
    assert len(after) == len(before) + 3  # a parent, its trial and the confirmation
    best = min(counted(project), key=lambda trial: 1 if trial.value is None else trial.value)
    assert result["best"]["loss"] < result["current"]["loss"]
    settings = load_settings(project.folder / "params.yaml").methods["self_play"]
    assert settings.learning_rate == float(f"{best.params['learning_rate']:.3g}")
    assert settings.generations == result["changes"]["generations"]


@pytest.mark.slow
def test_settings_that_are_no_better_are_not_applied(new_project):
    project = sweeping(new_project, {"learning_rate": [1e-7]}, learning_rate=0.015)
    before = (project.folder / "params.yaml").read_bytes()
    done = project.run("inarow", "sweep", "--trials", "1", "--apply", status=3)
    assert "no clear gain" in done.stdout
    assert (project.folder / "params.yaml").read_bytes() == before


@pytest.mark.slow
def test_failing_and_weak_trials_and_ctrl_c_do_not_end_a_sweep_of_stored_games(new_project):
    space = {"learning_rate": [1e30, 1e-7, 0.015], "minimax_games.depth": [1, 2]}
    project = sweeping(new_project, space, dataset="minimax_games", steps=10)
    project.replace(minimax_games={"games": 1500})
    with project.start("inarow", "sweep", "--trials", "24") as process:
        project.wait_for(lambda: len(trials_of(project)) > 3)
        os.killpg(process.pid, signal.SIGINT)
    assert process.returncode == 130
    assert "RUNNING" not in states_of(project)
    project.run("inarow", "sweep", "--trials", "24")
    trials = counted(project)
    assert len(trials) == 24
    for trial in trials:
        diverges = trial.params["learning_rate"] == 1e30
        assert (trial.state.name == "FAIL") == diverges == ("NaN" in trial.user_attrs["reason"])
    assert {trial.state.name for trial in trials} == {"COMPLETE", "PRUNED", "FAIL"}
    tasks = dict(project.prefect_rows("select name, state_type from task_run"))
    for trial in trials:
        assert (tasks[f"trial {trial.number}"] == "FAILED") == (trial.state.name == "FAIL")


@pytest.mark.slow
def test_the_trial_of_a_killed_worker_runs_again(new_project):
    project = sweeping(new_project, RATES)

    def workers():
        return [
            one
            for one in project.processes()
            if "--multiprocessing-fork" in str(one.info["cmdline"])
        ]

    with project.start("inarow", "sweep", "--trials", "3", "--workers", "2") as process:
        project.wait_for(lambda: len(workers()) == 2)
        workers()[0].kill()  # as the system does when memory runs out
    assert process.returncode == 0
    trials = trials_of(project)
    (lost,) = (trial for trial in trials if trial.state.name != "COMPLETE")
    assert len(trials) == 4 and "reason" not in lost.user_attrs
    assert [trial.params for trial in trials].count(lost.params) == 2
