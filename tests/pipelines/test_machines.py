"""The flows against a real Dask cluster, real servers and a DVC remote, all on loopback."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import httpx
import optuna
import pytest

pytestmark = pytest.mark.slow

SMALL = {"generations": 4, "games": 5000, "sims": 4, "steps": 10, "layers": [32]}
SWEEP = {"cpu_seconds": 2.0, "scale": 0.1, "space": {"window": {"low": 0.2, "high": 0.9}}}
OUTPUTS = ("data", "models", "runs")


def small_project(new_project):
    project = new_project()
    project.replace(methods={"self_play": {}}, sweep=SWEEP)
    project.edit("{generations: 3, games: 1000, steps: 40}", json.dumps(SMALL))
    project.commit()
    return project


@pytest.fixture(scope="module")
def local(new_project):
    project = small_project(new_project)
    project.repro()
    project.commit()
    return project


def meetings(project):
    return json.loads((project.folder / "reports/evaluation.json").read_text())["meetings"]


def on_a_cluster(project, serve, size):
    """Starts workers, each in a folder of its own, and returns them with a client."""
    from distributed import Client

    quiet = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
    scheduler = serve(f"dask scheduler {quiet} --port {{port}}", project.env)
    address = f"tcp://127.0.0.1:{scheduler.port}"
    command = f"dask worker {address} {quiet} --nthreads 1 --no-nanny"
    workers, client = [serve(command, project.env) for _ in range(size)], Client(address)
    client.wait_for_workers(size)
    project.env["DASK_SCHEDULER_ADDRESS"] = address
    return workers, client


def test_a_cluster_gives_the_same_bytes_though_a_worker_is_killed(local, new_project, serve):
    project = small_project(new_project)
    workers, client = on_a_cluster(project, serve, 2)
    with client, project.start("dvc", "repro") as process:
        project.wait_for(lambda: list(project.folder.glob(".unfinished/train@self*/**/state.npz")))
        project.wait_for(lambda: all(client.processing().values()))
        workers[0].kill()
        process.wait()
        (executed,) = client.run(lambda dask_worker: dask_worker.state.executed_count).values()
    assert process.returncode == 0
    assert executed > 20  # shards and matches
    assert project.hashes(*OUTPUTS) == local.hashes(*OUTPUTS)
    assert meetings(project) == meetings(local)
    assert [list(worker.folder.iterdir()) for worker in workers] == [[], []]


def test_trials_train_on_the_cluster(new_project, serve):
    project = small_project(new_project)
    _, client = on_a_cluster(project, serve, 2)
    with client:
        result = json.loads(project.run("inarow", "sweep", "--trials", "2", "--json").stdout)
        has_trained = client.run(lambda: "tensorflow" in __import__("sys").modules)
    assert result["trials"]["complete"] == 2
    assert list(has_trained.values()) == [True, True]


def test_a_scheduler_that_is_gone_is_named(new_project, serve):
    project = new_project()
    gone = serve("python -m http.server --bind 127.0.0.1 {port}", project.env)
    gone.kill()
    project.env["DASK_SCHEDULER_ADDRESS"] = f"tcp://127.0.0.1:{gone.port}"
    failed = project.run("dvc", "repro", status=255)
    assert "DASK_SCHEDULER_ADDRESS does not answer" in failed.stderr
    assert "Traceback" not in failed.stderr


def test_a_second_clone_pulls_everything_and_trains_nothing(local, new_project, tmp_path):
    local.run("dvc", "remote", "add", "--default", "shelf", str(tmp_path))
    local.commit()
    local.run("dvc", "push")
    clone = new_project(empty=True)
    local.run("git", "clone", ".", str(clone.folder))
    clone.run("dvc", "pull")
    assert clone.repro() == set()
    assert clone.hashes(*OUTPUTS) == local.hashes(*OUTPUTS)
    assert "self_play, seed 1" in [run.info.run_name for run in clone.mlflow_runs()]


@pytest.fixture
def postgres(serve):
    """Its URL. PostgreSQL refuses to run as root."""
    found = shutil.which("initdb") or next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)
    if not found:
        pytest.skip("PostgreSQL is not installed")
    pytest.importorskip("psycopg", reason="install the `postgres` extra")
    user = "setpriv --reuid nobody --regid nogroup --clear-groups " if os.geteuid() == 0 else ""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        subprocess.run(f"{user}{found} -U inarow {folder}/data".split(), check=True, cwd=folder)
        command = f"{user}{Path(found).with_name('postgres')} -D {folder}/data -k {folder}"
        server = serve(command + " -h 127.0.0.1 -p {port}", os.environ)
        yield f"postgresql+psycopg://inarow:hunter2@127.0.0.1:{server.port}/postgres"
        server.send_signal(signal.SIGINT)  # which does not wait for clients
        server.wait()


def test_two_machines_share_a_sweep_through_the_users_servers(
    new_project, serve, postgres, tmp_path
):
    machines = [small_project(new_project) for _ in range(2)]
    env = machines[0].env | {
        "PREFECT_HOME": str(tmp_path),
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    where = " --host 127.0.0.1 --port {port}"
    prefect = f"http://127.0.0.1:{serve('prefect server start --no-ui' + where, env).port}/api"
    mlflow = f"127.0.0.1:{serve('mlflow server --workers 1' + where, env).port}"
    for machine in machines:
        machine.env |= {
            "PREFECT_API_URL": prefect,
            "MLFLOW_TRACKING_URI": f"http://{mlflow}",
            "INAROW_SWEEP_STORAGE": postgres,
        }
    command = ("inarow", "sweep", "--trials", "6", "--workers", "1")
    with machines[0].start(*command) as first:
        output = machines[1].run(*command)
    assert first.returncode == 0
    assert "hunter2" not in output.stdout + output.stderr
    (name,) = optuna.get_all_study_names(postgres)
    trials = optuna.load_study(study_name=name, storage=postgres).trials
    assert [trial.state.is_finished() for trial in trials] == [True] * 6
    tasks = httpx.post(f"{prefect}/task_runs/filter").json()
    assert len({task["flow_run_id"] for task in tasks if task["name"].startswith("trial")}) == 2

    machines[0].repro()
    flows = [flow["name"] for flow in httpx.post(f"{prefect}/flow_runs/filter").json()]
    assert {"sweep", "self_play", "publish"} <= set(flows)
    api = f"http://{mlflow}/api/2.0/mlflow"
    assert len(httpx.get(f"{api}/model-versions/search").json()["model_versions"]) == 1
    runs = httpx.post(f"{api}/runs/search", json={"experiment_ids": ["1"]}).json()["runs"]
    names = sorted(run["info"]["run_name"] for run in runs)
    trial_names = [f"trial {number}" for number in range(6)]
    trained = ["comparison", "evaluation of self_play, seed 1", "self_play, seed 1"]
    assert names == [*trained, f"sweep {name}", *trial_names]
    assert not (machines[0].folder / ".prefect").exists()
