"""The champion, registered in a real MLflow store and served by `mlflow models serve`."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from importlib.metadata import packages_distributions
from pathlib import Path

import httpx
import mlflow
import pandas as pd
import pytest

import inarow
from inarow.support.project import bundled
from inarow.tracking.registry import REQUIREMENTS, move_alias, register, version_of_alias
from inarow.tracking.runs import Tracker

URI, CHAMPION = "models:/inarow-connect4@champion", bundled("champion/connect4")
# After 121212, the first player wins in column 1.
BOARD = [0] * 21 + [1, 2, 0, 0, 0, 0, 0] * 3
REFUSED = [
    ([{"moves": "4"}, {"moves": "1111111"}], 1, "row 2: move 7 goes into column 1, which is full"),
    ([{"moves": "1212121"}], 1, "won the game"),
    ([{"moves": "40"}], 1, "columns count from 1"),
    ([{"board": [1] + [0] * 41}], 1, "a stone floats"),
    ([{"board": [0] * 41}], 1, "42 cells"),
    ([{"moves": "4", "board": BOARD}], 1, "either `moves` or `board`"),
    ([{"position": "4"}], 1, "either `moves` or `board`|1 to 1,000 rows"),
    ([{"moves": "4"}], -1, "sims must be from 0"),
    ([{"moves": "4"}], 10**9, "sims must be from 0 to 10,000"),
    ([{"moves": "4"}] * 1001, 0, "1 to 1,000 rows"),
    ([{"moves": "4"}] * 100, 10_000, "rows times sims"),
]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        tracker, path = Tracker("connect4"), list(sys.path)
        (folder / "pyproject.toml").write_text("[project]\nname = 'mine'\n")
        (folder / "uv.lock").write_text("version = 1\n")
        register(tracker, CHAMPION, tracker.start("promotion", "champion", {}, {}))
        assert move_alias(tracker, "champion", CHAMPION) == "1"
        assert version_of_alias(tracker, "champion") == "1"
        assert sys.path == path, "the stored code must not shadow the installed"
        yield folder


@pytest.fixture(scope="module")
def model(project):
    return mlflow.pyfunc.load_model(URI)


@pytest.fixture(scope="module")
def stored(project):
    return Path(mlflow.artifacts.download_artifacts(URI, dst_path=str(project / "download")))


def test_the_projects_lock_file_stays_out_of_the_model(stored):
    assert not [*stored.rglob("uv.lock"), *stored.rglob("pyproject.toml")]


def test_moves_and_boards_get_the_players_own_answer(model):
    answers = model.predict(pd.DataFrame({"moves": ["4453", "121212"]}), {"sims": 100})
    assert answers.move.tolist() == [inarow.analyze("4453", "net:sims=100")[0].best, 1]
    by_board = model.predict(pd.DataFrame({"board": [BOARD]}), {"sims": 100})
    assert answers.value[1] == 1 and answers.iloc[1].tolist() == by_board.iloc[0].tolist()
    assert sum(answers.policy[0]) == pytest.approx(1)


def test_with_no_simulations_the_policy_is_the_networks(model):
    (policy,) = model.predict(pd.DataFrame({"moves": ["111111"]}), {"sims": 0}).policy
    (analysis,) = inarow.analyze("111111", "net:sims=0")
    assert policy == pytest.approx([score or 0 for score in analysis.scores], abs=1e-5)


@pytest.mark.parametrize(("rows", "sims", "reason"), REFUSED)
def test_a_bad_request_is_a_400_with_its_reason(model, rows, sims, reason):
    with pytest.raises(mlflow.MlflowException, match=reason) as refusal:
        model.predict(pd.DataFrame(rows), {"sims": sims})
    assert refusal.value.get_http_status_code() == 400


def test_the_stored_code_is_only_source_and_imports_only_the_requirements(stored):
    files = [file for file in (stored / "artifacts/code").rglob("*") if file.is_file()]
    assert {file.suffix for file in files} == {".py"}
    assert not {"training", "cli", "_bundled"} & {file.parent.name for file in files}
    lines = (line.split() for file in files for line in file.read_text().splitlines())
    imported = {words[1].split(".")[0] for words in lines if words[:1] in (["import"], ["from"])}
    others = imported & set(packages_distributions()) - {"inarow", "llvmlite"}  # Numba brings it
    assert others <= set(REQUIREMENTS)


@contextmanager
def served(project, scripts, environment):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        [scripts / "mlflow", *f"models serve -m {URI} --env-manager local --port {port}".split()],
        cwd=project,
        env=environment | {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"},
        start_new_session=True,
    )
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
            for _ in range(1200):
                assert server.poll() is None
                with suppress(httpx.TransportError):
                    if client.get("/ping").is_success:
                        break
                time.sleep(0.25)
            yield client
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def check_server(client):
    def ask(**body):
        return client.post("/invocations", json=body)

    for body in (
        {"dataframe_records": [{"moves": "121212"}, {"moves": "1 2 1 2 1"}]},
        {"dataframe_split": {"columns": ["board"], "data": [[BOARD], [BOARD]]}},
        {"inputs": {"moves": ["121212", "12121"]}, "params": {"sims": 0}},
        {"inputs": [{"board": BOARD}, {"board": BOARD}]},
        {"instances": [{"moves": "121212"}, {"moves": "12121"}]},
    ):
        answer = ask(**body)
        assert answer.status_code == 200, answer.text
        assert [row["move"] for row in answer.json()["predictions"]] == [1, 1]
    for rows, sims, reason in REFUSED:
        answer = ask(dataframe_records=rows, params={"sims": sims})
        assert answer.status_code == 400
        assert any(part in answer.json()["message"] for part in reason.split("|"))


@pytest.mark.slow
def test_mlflow_serves_it(project):
    with served(project, Path(sys.executable).parent, dict(os.environ)) as client:
        check_server(client)


@pytest.mark.slow
def test_it_is_served_from_its_own_requirements_without_inarow(project, stored, tmp_path):
    uv = shutil.which("uv") or Path(__file__).parents[2] / ".uv/bin/uv"
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    python = tmp_path / "env/bin/python"
    for command in (
        [uv, "venv", "--python", sys.executable, "env"],
        [uv, "pip", "install", "--python", python, "-r", stored / "requirements.txt"],
        [python, "-c", "import importlib.util as u; assert not u.find_spec('inarow')"],
    ):
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    with served(project, python.parent, environment) as client:
        check_server(client)
