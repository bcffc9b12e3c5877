"""Projects of their own, in which the real commands run."""

import hashlib
import json
import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import quote, unquote

import psutil
import pytest
from platformdirs import user_cache_path
from ruamel.yaml import YAML

from inarow import QUIET
from inarow.support.project import TEMPLATES

ROOT = Path(__file__).parents[2]
NO_WORK = ("plan", "publish")  # these only plan, copy or look for work
TRAINING = {"generations": 12, "games": 500, "steps": 20, "sims": 8, "layers": [32]}
EVALUATION = {"opponents": ["basic"], "games": 4, "sims": 4, "exam_sims": 4, "perfect_games": 1}
SWEEP = {"cpu_seconds": 0.7, "space": {"window": {"low": 0.2, "high": 0.9}}}


class Project:
    def __init__(self, folder, home):
        self.folder, self.home = folder, home
        ours = ("MLFLOW_", "PREFECT_", "DVC_", "DASK_")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(ours)} | {
            **QUIET,  # for the servers and scripts that tests start without inarow
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(home),
            "XDG_CACHE_HOME": str(user_cache_path()),  # with the compiled kernels
            "INAROW_TEST_PROJECT": str(folder),
            # ./run uses the tests' own environment as it is.
            "UV_PROJECT_ENVIRONMENT": sys.prefix,
            "UV_NO_SYNC": "1",
        }

    def create(self):
        for name in TEMPLATES:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, self.folder / name)
        self.edit("preset: default", "preset: smoke")
        self.run("git", "init")
        self.run("git", "config", "user.name", "test")
        self.run("git", "config", "user.email", "test@example.com")
        self.commit()
        return self

    def run(self, *command, status=0):
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def start(self, *command, **pipes):
        """In a process group of its own, as a terminal would."""
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.env,
            start_new_session=True,
            **pipes,
        )

    def commit(self):
        self.run("git", "add", "-A")
        self.run("git", "commit", "--allow-empty", "-m", "Save")

    def train_with(self, **changes):
        self.replace(methods={"self_play": TRAINING | changes})

    def outputs(self):
        return self.hashes("data", "models", "runs")

    def unfinished(self, pattern):
        """Files of the training that is under way."""
        return list(self.folder.glob(f".unfinished/*/runs/*/*/{pattern}"))

    def edit(self, old, new):
        params = self.folder / "params.yaml"
        assert old in params.read_text()
        params.write_text(params.read_text().replace(old, new, 1))

    def replace(self, **sections):
        """Gives params.yaml these sections in place of its own."""
        yaml, file = YAML(), self.folder / "params.yaml"
        params = yaml.load(file)
        params.update(sections)
        yaml.dump(params, file)

    def repro(self, *targets):
        self.output = self.run("dvc", "repro", *targets)
        return self.stages_in(self.output)

    def stages_in(self, output):
        stages = re.findall(r"Running stage '(.+)'", output.stdout)
        return {stage for stage in stages if not stage.startswith(NO_WORK)}

    def json(self, name):
        return json.loads((self.folder / name).read_text())

    def write(self, name, text):
        (file := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def hashes(self, *folders):
        """Of every file that holds no times."""
        files = (file for folder in folders for file in (self.folder / folder).rglob("*"))
        return {
            file.relative_to(self.folder): hashlib.sha256(file.read_bytes()).hexdigest()
            for file in files
            if file.is_file() and file.name not in ("history.json", "minimax_games.json")
        }

    def mlflow(self):
        import mlflow

        return mlflow.MlflowClient(f"sqlite:///{quote(str(self.folder))}/mlflow.db")

    def mlflow_runs(self):
        client = self.mlflow()
        return client.search_runs([client.get_experiment_by_name("inarow-connect4").experiment_id])

    def finished_runs(self):
        """All that MLflow shows of each, by its id."""
        client = self.mlflow()

        def record(run):
            run = client.get_run(run_id := run.info.run_id)
            curves = {key: client.get_metric_history(run_id, key) for key in run.data.metrics}
            files = Path(unquote(run.info.artifact_uri)).rglob("*")
            return run.to_dictionary(), curves, {f: f.read_bytes() for f in files if f.is_file()}

        runs = (run for run in self.mlflow_runs() if run.info.status == "FINISHED")
        return {run.info.run_id: record(run) for run in runs}

    def prefect_rows(self, query):
        """Once the project's server has written its last records, and ended."""
        self.wait_for(lambda: not self.processes(), 60)
        with closing(sqlite3.connect(self.folder / ".prefect/prefect.db", timeout=60)) as database:
            return database.execute(query).fetchall()

    def processes(self):
        """Those that commands in this project have started."""
        found = psutil.process_iter(["environ", "cmdline"])
        mark = "INAROW_TEST_PROJECT"
        return [p for p in found if (p.info["environ"] or {}).get(mark) == self.env[mark]]

    def wait_for(self, condition, seconds=600, pause=0.05):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(pause)


@pytest.fixture(scope="session")
def new_project(tmp_path_factory):
    """Makes a project with the smoke preset. Its user's own Prefect database is one that no
    server could open."""

    def make(name="my project", empty=False, parent=None):
        home = tmp_path_factory.mktemp("home")
        (home / ".prefect").mkdir()
        (home / ".prefect/prefect.db").write_text("not a database")
        project = Project((parent or tmp_path_factory.mktemp("project")) / name, home)
        return project if empty else project.create()

    return make


@pytest.fixture(scope="session")
def small_project(new_project):
    """Makes a project with one small method."""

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


@pytest.fixture(scope="session")
def unbroken(small_project):
    """Such a project after a first start that nothing disturbed."""
    project, start = small_project(), time.monotonic()
    project.repro()
    project.seconds = time.monotonic() - start
    return project


@pytest.fixture(scope="session")
def closed_port():
    """Held, so that nothing else can listen there."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def serve(tmp_path_factory):
    """Starts a command in a new folder, with a free port for `{port}`, until the test ends."""
    started = []

    def start(command, env, folder=None):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        words, folder = (
            command.format(port=port).split(),
            folder or tmp_path_factory.mktemp("server"),
        )
        process = subprocess.Popen(words, cwd=folder, env=env, start_new_session=True)
        process.port, process.folder = port, folder
        started.append(process)
        while "{port}" in command:
            assert process.poll() is None
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.2)
        return process

    yield start
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
