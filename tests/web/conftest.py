"""One real `inarow play --web`, in a project with oddly named and damaged models."""

import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from inarow.support.project import bundled

MODEL_NAMES = ["<img src=x onerror=alert(1)>", "mine,sims=1"]


@contextmanager
def running(folder, *arguments):
    script = "from inarow.cli.main import main; main()"
    command = [sys.executable, "-c", script, "play", "--web", "--port", "0", *arguments]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http\S+", process.stdout.readline())[0]
        finally:
            process.send_signal(signal.SIGINT)


@pytest.fixture(scope="session")
def run_server():
    """Gives a context of the server's process and address."""
    return running


@pytest.fixture(scope="session")
def model_names():
    return MODEL_NAMES


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    project = tmp_path_factory.mktemp("web")
    for name in MODEL_NAMES:
        shutil.copytree(bundled("champion/connect4"), project / "models" / name)
    (project / "models/damaged").mkdir()
    (project / "models/damaged/model.json").write_text("{")
    shutil.copytree(bundled("champion/connect4"), project / "models/truncated")
    (project / "models/truncated/model.onnx").write_bytes(b"")
    with running(project, "--opponent", "minimax:depth=3", "--seed", "1") as (_, found):
        yield found
