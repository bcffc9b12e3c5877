"""Projects to promote in, and models of known strength: the champion, with noise in its weights."""

import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import onnx
import pytest
from ruamel.yaml import YAML

from inarow.cli.main import main
from inarow.network.model import read_card
from inarow.promotion import gate

ROOT = Path(__file__).parents[2]
SHIPPED = ROOT / "champion/connect4"
remembered_exam = cache(gate.make_exam)
PARAMS = """
methods: {self_play: {}}
promotion:
  least_scores: {random: 0.85}
  floor_games: 60
  most_mistakes: 0.5
  exam_positions: 10
  most_seconds: 10
  sims: 2
  most_games: 400
"""


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def evidence(self):
        return json.loads(self.out)


class Project:
    def __init__(self, folder):
        self.folder, self.champion = folder, folder / "champion/connect4"

    def promote(self, *words):
        out, err, status = io.StringIO(), io.StringIO(), 0
        from inarow_pipelines.promote import promote  # at the top, it would close pytest's capture

        # The flow's function alone, since a Prefect server for each project would take seconds.
        plain = patch("inarow_pipelines.promote.promote", promote.fn)
        with chdir(self.folder), redirect_stdout(out), redirect_stderr(err), plain:
            try:
                main(["promote", *map(str, words)])
            except SystemExit as stop:
                status = stop.code
        return Outcome(status, out.getvalue(), err.getvalue())

    def holds(self, model):
        return all(f.read_bytes() == (self.champion / f.name).read_bytes() for f in model.iterdir())

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))

    def git(self, *words):
        who = "-c", "user.name=test", "-c", "user.email=test@example.com"
        command = ["git", *who, *map(str, words)]
        return subprocess.check_output(command, cwd=self.folder, text=True).strip()

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Save")
        return self.git("rev-parse", "HEAD")

    def copy(self, folder):
        return Project(shutil.copytree(self.folder, folder))

    def clone(self, folder):
        self.git("clone", "-q", "--no-local", "--single-branch", "--branch=main", ".", folder)
        return Project(folder)


@pytest.fixture(scope="session")
def changed_model(tmp_path_factory):
    """Makes a model folder whose graph went through `change`, with hashes to match."""

    def make(change):
        folder = tmp_path_factory.mktemp("model")
        graph, card = onnx.load(SHIPPED / "model.onnx"), read_card(SHIPPED)
        change(graph)
        files = {"model.onnx": graph.SerializeToString(), "model.weights.h5": b"never loaded"}
        for name, content in files.items():
            (folder / name).write_bytes(content)
            card.files[name] = hashlib.sha256(content).hexdigest()
        (folder / "model.json").write_text(card.model_dump_json())
        return folder

    return make


@pytest.fixture(scope="session")
def models(changed_model):
    def noisy(strength, name):
        def change(model):
            model.doc_string, rng = name, np.random.default_rng(0)
            for tensor in model.graph.initializer:
                weights = onnx.numpy_helper.to_array(tensor)
                if weights.ndim == 2 and (weights % 1).any():  # the features' tables are whole
                    noise = strength * weights.std() * rng.standard_normal(weights.shape)
                    changed = (weights + noise).astype(np.float32)
                    tensor.CopyFrom(onnx.numpy_helper.from_array(changed, tensor.name))

        return changed_model(change)

    noise = {"best": 0, "good": 0.15, "twin of good": 0.15, "weak": 0.35, "useless": 100}
    return {name: noisy(strength, name) for name, strength in noise.items()}


@pytest.fixture(scope="session")
def empty_project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("projects") / "empty")
    project.folder.mkdir()
    (project.folder / "params.yaml").write_text(PARAMS)
    (project.folder / "run").write_text('#!/bin/sh\nexec "$@"\n')
    (project.folder / "run").chmod(0o755)
    project.git("init", "-q", "--initial-branch=main")
    project.commit()
    return project


@pytest.fixture(scope="session")
def led_project(empty_project, models):
    project = empty_project.copy(empty_project.folder.with_name("led"))
    with pytest.MonkeyPatch.context() as patches:
        patches.setattr("inarow.promotion.project.mirror_champion", str)
        assert project.promote(models["good"]).status == 0
    project.commit()
    return project


@pytest.fixture
def project(led_project, tmp_path):
    """A git repository whose first champion is the good model."""
    return led_project.copy(tmp_path / "mon projet à moi")


@pytest.fixture
def mirrored_champions(monkeypatch):
    """Stands in for MLflow, which takes seconds. test_mirror.py has the real one."""
    seen = []
    monkeypatch.setattr("inarow.promotion.project.mirror_champion", seen.append)
    return seen


@pytest.fixture(autouse=True)
def quick_and_apart(monkeypatch):
    monkeypatch.setattr(gate, "make_exam", remembered_exam)
    monkeypatch.setattr(gate, "TIMED_MOVES", 1)
    for name in ("MLFLOW_TRACKING_URI", "DVC_ROOT"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def run_steps(tmp_path):
    """Runs a workflow job's commands as GitHub would. `out` is the job's summary."""

    def run(project, workflow, job, only=None, **variables):
        folder = project.folder if (project.folder / ".github").exists() else ROOT
        steps = YAML().load(folder / f".github/workflows/{workflow}.yml")["jobs"][job]["steps"]
        script = "\n".join(s["run"] for s in steps if "run" in s and only in (None, s["name"]))
        summary, path = tmp_path / "summary.md", [tmp_path / "bin", Path(sys.executable).parent]
        summary.write_text("")
        env = os.environ | {
            "PATH": os.pathsep.join([*map(str, path), os.environ["PATH"]]),
            "PREFECT_HOME": str(tmp_path / "prefect"),
            "GITHUB_STEP_SUMMARY": str(summary),
            "GITHUB_OUTPUT": str(tmp_path / "output"),
            "GITHUB_RUN_NUMBER": "7",
            "GITHUB_REF_NAME": "main",
            **variables,
        }
        command = ["bash", "-e", "-o", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=project.folder, env=env, capture_output=True, text=True)
        print(done.stdout, done.stderr)
        return Outcome(done.returncode, summary.read_text(), done.stderr)

    return run
