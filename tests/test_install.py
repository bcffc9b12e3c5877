"""Wheels, a git URL and a zip, each used away from the checkout. These need uv, as ./run does."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from inarow.support.project import FOLDERS, LOCK, TEMPLATES, WORKFLOWS

ROOT = Path(__file__).parents[1]
UV = shutil.which("uv") or ROOT / ".uv/bin/uv"
OURS = ("PYTHON", "VIRTUAL_ENV", "UV_PROJECT", "MLFLOW_", "PREFECT_", "DVC_")
OUTSIDE = {key: value for key, value in os.environ.items() if not key.startswith(OURS)}


def run(*command, folder, status=0, **variables):
    done = subprocess.run(
        command, cwd=folder, env=OUTSIDE | variables, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def build(source, out, *options):
    """Without options, the wheel is built from an sdist."""
    run(UV, "build", "--python", sys.executable, "--out-dir", out, *options, folder=source)
    return next(out.glob("*.whl"))


def files_in(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if ".dist-info/" not in name}


class User:
    """Has a new environment, and an empty folder to work in."""

    def __init__(self, home, requirement):
        self.home, self.project = home, home / "my project"
        self.project.mkdir()
        run(UV, "venv", "--python", sys.executable, "env", folder=home)
        self.install(requirement)

    def install(self, requirement):
        run(UV, "pip", "install", "--python", "env", requirement, folder=self.home)

    def run(self, command):
        path = f"{self.home / 'env/bin'}{os.pathsep}{os.environ['PATH']}"
        prefect = str(self.home / "prefect")
        return run(*command.split(), folder=self.project, PATH=path, PREFECT_HOME=prefect)

    def meet_the_champion(self):
        assert re.search(r"net.* wins", self.run("inarow play --watch net basic --seed 0"))


@pytest.fixture
def source(tmp_path):
    """The working tree as a zip of it would unpack: no git, and nothing that git ignores."""
    listing = run("git", "ls-files", "-z", "-co", "--exclude-standard", folder=ROOT)
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, tmp_path / "source" / name)
    return tmp_path / "source"


def test_a_wheel_holds_every_file_under_our_own_two_names(source, tmp_path):
    (source / "src/inarow/new/static").mkdir(parents=True)
    for name in ("__init__.py", "static/page.js"):
        (source / "src/inarow/new" / name).touch()
    places = {"src/inarow": "inarow", "pipelines": "inarow_pipelines"}
    places |= {name: f"inarow/_bundled/{name}" for name in FOLDERS}
    wanted = {f"inarow/_bundled/{name}" for name in (*TEMPLATES, *WORKFLOWS, LOCK)} | {
        f"{place}/{file.relative_to(source / folder).as_posix()}"
        for folder, place in places.items()
        for file in (source / folder).rglob("*")
        if file.is_file()
    }
    (source / "src/inarow/__pycache__").mkdir()
    (source / "src/inarow/__pycache__/old.cpython-314.pyc").touch()
    assert files_in(build(source, tmp_path / "dist")) == wanted


def test_a_zip_says_the_one_thing_to_do(source):
    assert "run `git init` here once" in run("./run", "dvc", "repro", folder=source, status=2)


@pytest.mark.slow
def test_a_zip_works_after_that(source):
    run("git", "init", folder=source)
    output = run(
        "./run", "--no-dev", "dvc", "repro", "plan", folder=source, UV_COMPILE_BYTECODE="0"
    )
    assert "Running stage 'plan'" in output


@pytest.mark.slow
def test_from_a_git_url(source, tmp_path):
    for command in ("init", "add .", "-c user.name=test -c user.email=test@example.com commit -m."):
        run("git", *command.split(), folder=source)
    user = User(tmp_path, f"git+{source.as_uri()}")
    shutil.rmtree(source)
    user.meet_the_champion()
    user.run("inarow init")
    assert "Running stage 'plan'" in user.run("dvc repro plan")


@pytest.mark.slow
def test_from_a_wheel_through_the_main_job_to_an_upgrade(source, tmp_path):
    user = User(tmp_path, build(source, tmp_path / "dist"))
    user.run("inarow init")
    user.meet_the_champion()
    params = user.project / "params.yaml"
    params.write_text(params.read_text().replace("preset: default", "preset: smoke"))
    assert "reports/report.html" in user.run("dvc repro")
    assert "best" in user.run("inarow analyze 44 --player net:model=models/self_play")

    def stale_after_replanning():
        user.run("dvc repro plan")
        user.run("dvc repro --single-item plan_training")
        return set(json.loads(user.run("dvc status --json"))) - {"plan", "plan_training", "publish"}

    assert not stale_after_replanning()
    with (source / "src/inarow/training/examples.py").open("a") as module:
        module.write("CHANGED = True\n")
    user.install(build(source, tmp_path / "changed", "--wheel"))
    stale = stale_after_replanning()
    assert "train@self_play" in stale and "exam" not in stale
