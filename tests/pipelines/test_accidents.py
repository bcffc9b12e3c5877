"""Moves, lost servers, a full disk and a diverged training, on the real commands."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress

import pytest

pytestmark = pytest.mark.slow


def test_a_copied_project_leaves_the_original_alone(unbroken, new_project):
    copy = new_project("déjà vu", empty=True)
    shutil.copytree(unbroken.folder, copy.folder)
    hidden = unbroken.folder.rename(unbroken.folder.with_name("hidden"))
    try:
        copy.run("inarow", "analyze", "--player", "net:model=models:/inarow-connect4@self_play")
        copy.train_with(generations=2)
        copy.repro()
        assert not unbroken.folder.exists()
    finally:
        shutil.rmtree(unbroken.folder, ignore_errors=True)
        hidden.rename(unbroken.folder)


def test_a_tracking_server_that_goes_away_costs_no_training(small_project, unbroken, serve):
    project = small_project()
    env = project.env | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "INAROW_TEST_PROJECT": ""}
    server = serve("mlflow server --workers 1 --host 127.0.0.1 --port {port}", env)
    project.env["MLFLOW_TRACKING_URI"] = f"http://ada:hunter2@127.0.0.1:{server.port}"
    with project.start("dvc", "repro") as process:
        project.wait_for(lambda: project.unfinished("state.npz"))
        os.killpg(server.pid, signal.SIGKILL)
    assert process.returncode != 0
    assert project.outputs() == unbroken.outputs()
    failed = project.run("dvc", "repro", status=255)
    assert "MLflow at http://***@127.0.0.1" in failed.stderr
    assert "hunter2" not in failed.stdout + failed.stderr
    del project.env["MLFLOW_TRACKING_URI"]
    assert project.repro() == set()
    assert len(project.mlflow().search_model_versions()) == 1


def test_a_diverged_training_fails_loudly_and_registers_nothing(small_project):
    project = small_project()
    project.train_with(learning_rate=1e30)
    assert "training diverged" in project.run("dvc", "repro", status=255).stderr
    (run,) = project.mlflow_runs()
    assert run.info.status == "FAILED"
    assert "training diverged" in run.data.tags["mlflow.note.content"]
    failed = "select message from flow_run_state where type = 'FAILED'"
    assert ["training diverged" in message for (message,) in project.prefect_rows(failed)] == [True]
    assert not project.mlflow().search_model_versions()
    assert not (project.folder / "models/self_play").exists()


@pytest.fixture
def small_disk(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=100m", "small", tmp_path]).returncode:
        pytest.skip("only root may mount a disk; on Linux, try `unshare -rm pytest`")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_full_disk_costs_no_training(small_project, unbroken, small_disk):
    project = small_project(parent=small_disk)
    filler, written = small_disk / "filler", set()
    for moment in (
        lambda: project.unfinished("checkpoints/0003"),
        lambda: project.unfinished("history.json"),
        lambda: (project.folder / "reports/figures").exists(),
        lambda: any(project.folder.glob("mlruns/*/models")),
    ):
        with project.start("dvc", "repro", stderr=subprocess.PIPE, text=True) as process:
            project.wait_for(moment)
            written |= {f.stat().st_mtime_ns for f in project.unfinished("checkpoints/0001/*.onnx")}
            with suppress(OSError):
                filler.write_bytes(bytes(2**27))
            complaint = process.communicate()[1]
        assert process.returncode != 0
        assert "No space left" in complaint or "disk is full" in complaint, complaint
        assert "Traceback" not in complaint
        project.wait_for(lambda: not project.processes())
        filler.unlink()
        (project.folder / ".dvc/tmp/rwlock").unlink()  # as ./run does, if it is empty
    assert project.repro() == set()
    assert len(written) == 1
    assert project.outputs() == unbroken.outputs()
    assert len(project.mlflow().search_model_versions()) == 1
