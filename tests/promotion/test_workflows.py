"""The workflows' own commands, in temporary git repositories."""

import os
import shutil
import venv
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from inarow.cli.main import main
from inarow.network.model import read_card
from inarow.support.project import TEMPLATES

ROOT = Path(__file__).parents[2]
# The value targets get the wrong sign, which crashes nothing.
PLANTED_BUG = """
import sys
if "inarow_pipelines.train" in sys.orig_argv:
    from inarow.training import examples
    right = examples._value_targets
    examples._value_targets = lambda *arguments: -right(*arguments)
"""
pytestmark = pytest.mark.usefixtures("mirrored_champions")


@pytest.mark.parametrize("file", sorted(ROOT.glob(".github/workflows/*")), ids=lambda f: f.name)
def test_no_text_is_pasted_into_a_shell_and_one_job_may_write(file):
    workflow = YAML().load(file)
    assert workflow["permissions"] == {"contents": "read"}
    assert "pull_request_target" not in workflow["on"]  # which public repositories block
    for name, job in workflow["jobs"].items():
        commands = "\n".join(step.get("run", "") for step in job["steps"])
        assert "${{" not in commands
        assert "permissions" not in job or (name == "propose" and "./run" not in commands)
        assert not any("head" in step.get("with", {}).get("ref", "") for step in job["steps"])


@pytest.mark.parametrize(
    ("case", "status", "why"),
    [
        ("best", 0, "it is stronger"),
        ("twin of good", 3, "not clearly stronger"),
        pytest.param("weak", 3, "not clearly stronger", marks=pytest.mark.slow),
        ("corrupt", 2, "truncated or altered"),
        ("lowers its thresholds", 3, "misses a floor"),
    ],
)
def test_the_gate_of_a_pull_request(project, models, run_steps, tmp_path, case, status, why):
    base = project.clone(tmp_path / "base")
    project.git("switch", "-q", "-c", "proposal")
    if case == "lowers its thresholds":
        project.edit("params.yaml", "random: 0.85", "random: 0.0")
        project.edit("params.yaml", "most_mistakes: 0.5", "most_mistakes: 1.0")
        project.edit("run", 'exec "$@"', "exit 0")
        assert project.promote(models["useless"], "--new-line").status == 0
    elif case in ("best", "corrupt"):
        assert project.promote(models["best"]).status == 0
    else:
        assert project.promote(models[case], "--new-line").status == 0
    if case == "corrupt":
        os.truncate(project.champion / "model.onnx", 1000)
    outcome = run_steps(base, "gate", "gate", PROPOSED=project.commit())
    assert outcome.status == status
    assert why in outcome.out + outcome.err
    assert not base.git("status", "--porcelain")


@pytest.mark.parametrize(("exit_status", "status"), [(3, 0), (2, 1)])
def test_a_rejected_challenger_is_no_failure(project, run_steps, tmp_path, exit_status, status):
    project.edit("run", 'exec "$@"', f'[ "$1" = true ] || exit {exit_status}')
    assert run_steps(project, "challenge", "train").status == status
    assert not (tmp_path / "output").exists()


def test_a_promoted_challenger_is_proposed(project, models, run_steps, tmp_path):
    runner = project.clone(tmp_path / "runner")
    runner.promote(models["best"])
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/gh").write_text('#!/bin/sh\necho "$@" >&2\n')
    (tmp_path / "bin/gh").chmod(0o755)
    outcome = run_steps(runner, "challenge", "propose")
    assert "pr create --base main --head challenger-7" in outcome.err
    assert "it is stronger" in project.promote("--check", "challenger-7").out


@pytest.fixture
def pipeline(empty_project, tmp_path):
    """A project with the repository's own pipeline and thresholds."""
    project = empty_project.copy(tmp_path / "pipeline")
    for name in TEMPLATES:
        (project.folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, project.folder / name)
    project.commit()
    return project.clone(tmp_path / "checkout")


@pytest.mark.slow
def test_train_promote_train_longer_promote_and_roll_back(pipeline, run_steps, tmp_path):
    learning = run_steps(pipeline, "learning", "learning")
    assert learning.status == 0
    assert "| mistake rate, sims=0" in learning.out
    assert pipeline.promote("models/self_play").status == 0
    first = read_card(pipeline.champion).sha256
    pipeline.git("restore", "params.yaml")
    pipeline.commit()

    assert "it is stronger" in run_steps(pipeline, "challenge", "train", PRESET="quick").out
    assert (tmp_path / "output").read_text() == "promoted=true\n"
    assert read_card(pipeline.champion).parent.sha256 == first
    assert pipeline.promote("--rollback").status == 0
    assert read_card(pipeline.champion).sha256 == first


@pytest.mark.slow
def test_a_bug_that_breaks_learning_fails_the_short_training(pipeline, run_steps, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(PLANTED_BUG)
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    outcome = run_steps(pipeline, "learning", "learning", PYTHONPATH=path)
    assert outcome.status == 3
    assert "misses a floor" in outcome.out


@pytest.mark.slow
def test_a_users_own_project_installs_and_gates(led_project, models, run_steps, tmp_path):
    """As on a runner: a bare Python, and nothing but a clone of the project."""
    project = led_project.copy(tmp_path / "mine")
    (project.folder / "run").unlink()
    main(["init", "--ci", str(project.folder)])
    project.commit()
    base = project.clone(tmp_path / "base")
    venv.create(tmp_path / "env", with_pip=True)
    runner = {"PATH": f"{tmp_path}/env/bin:/usr/bin:/bin", "PYTHONPATH": "", "PIP_NO_COMPILE": "0"}
    for name, status, why in [("best", 0, "it is stronger"), ("weak", 3, "not clearly stronger")]:
        project.git("switch", "-q", "-c", name, "main")
        assert project.promote(models[name], *["--new-line"] * bool(status)).status == 0
        outcome = run_steps(base, "gate", "gate", PROPOSED=project.commit(), **runner)
        assert (outcome.status, why in outcome.out) == (status, True)
    shutil.copy(ROOT / "params.yaml", base.folder)  # with its presets
    shutil.rmtree(base.champion.parent)  # whose weights are no real ones
    base.commit()
    for workflow, job in [("learning", "learning"), ("mirror", "mirror"), ("challenge", "train")]:
        assert run_steps(base, workflow, job, PRESET="smoke", **runner).status == 0
