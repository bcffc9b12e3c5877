import os
import socket
import sys
import time
from contextlib import suppress

import httpx
import psutil
import pytest

from inarow.network.model import read_card


@pytest.fixture
def address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return f"127.0.0.1:{free.getsockname()[1]}"


def registry(uri):
    """The hash of the model with the alias, and how many versions and runs there are."""
    import mlflow

    client = mlflow.MlflowClient(uri, uri)
    version = client.get_model_version_by_alias("inarow-connect4", "champion")
    runs = client.search_runs([client.get_experiment_by_name(version.name).experiment_id])
    assert "evidence.json" in [file.path for file in client.list_artifacts(version.run_id)]
    return version.tags["model_sha256"], len(client.search_model_versions()), len(runs)


def test_the_alias_follows_git(project, models):
    uri = f"sqlite:///{project.folder / 'mlflow.db'}"
    good, best = (read_card(models[name]).sha256 for name in ("good", "best"))
    assert "warning" not in project.promote(models["best"]).err
    assert registry(uri) == (best, 1, 1)
    project.git("restore", "champion")
    for _ in range(2):
        assert project.promote("--mirror", "--json").evidence == {"connect4": "2"}
        assert registry(uri) == (good, 2, 2)


def test_a_dead_server_costs_no_promotion(project, models, address, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:sesame@{address}")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    promoted, mirrored = project.promote(models["best"]), project.promote("--mirror")
    assert (promoted.status, mirrored.status) == (0, 2)
    assert project.holds(models["best"])
    assert "--mirror" in promoted.err
    assert "sesame" not in promoted.err + mirrored.err


@pytest.mark.slow
def test_the_workflow_mirrors_to_a_server_if_there_is_one(project, address, tmp_path, run_steps):
    assert run_steps(project, "mirror", "mirror", MLFLOW_TRACKING_URI="").status == 0
    assert not (project.folder / "mlflow.db").exists()

    uri, (host, port) = f"http://{address}", address.split(":")
    command = [sys.executable, "-m", "mlflow", "server", "--workers=1", "--host", host]
    env = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    server = psutil.Popen([*command, "--port", port], cwd=tmp_path, env=env)
    try:
        while server.poll() is None:
            with suppress(httpx.TransportError):
                httpx.get(f"{uri}/health")
                break
            time.sleep(0.5)
        for _ in range(2):
            assert run_steps(project, "mirror", "mirror", MLFLOW_TRACKING_URI=uri).status == 0
            assert registry(uri) == (read_card(project.champion).sha256, 1, 1)
    finally:
        for process in (*server.children(recursive=True), server):
            process.kill()
