"""Which server the flows report to, its page, and `retrain` by hand and on a schedule."""

import json

import httpx
import pytest

from inarow.network.model import read_card

FLOW = (
    "from inarow.support.errors import run_command;"
    "from inarow_pipelines.own_games import own_games;"
    "run_command(lambda: own_games('connect4', [], 'games'))"
)
SERVE = """
from inarow_pipelines.retrain import retrain

if __name__ == "__main__":
    retrain.serve(cron="* * * * *", limit=1)
"""
FLOORS = {"least_scores": {"random": 0.5}, "most_mistakes": 1.0, "floor_games": 20, "sims": 2}
STEPS = {"train", "exam", "evaluate", "report", "publish", "promote"}


def test_a_server_that_cannot_start_says_why(new_project):
    project = new_project()
    project.write(".prefect/prefect.db", "not a database")
    complaint = project.run("python", "-c", FLOW, status=2).stderr
    assert "file is not a database" in complaint and "Traceback" not in complaint


def test_the_server_of_the_users_profile_is_the_one_that_is_asked(new_project, closed_port):
    project, url = new_project(), f"http://127.0.0.1:{closed_port}/api"
    profile = f'active = "mine"\n[profiles.mine]\nPREFECT_API_URL = "{url}"\n'
    (project.home / ".prefect/profiles.toml").write_text(profile)
    project.env["PREFECT_CLIENT_MAX_RETRIES"] = "0"
    assert f"at {url} does not answer" in project.run("python", "-c", FLOW, status=2).stderr
    assert not (project.folder / ".prefect").exists()


@pytest.mark.slow
def test_the_pages_open_on_any_port_with_the_projects_runs(new_project, serve):
    project = new_project("my 100%20 project?")
    project.run("python", "-c", FLOW)
    project.run("python", "-c", "from inarow.tracking.runs import *; Tracker('connect4')")
    with httpx.Client(trust_env=False, timeout=120) as client:
        port = serve("inarow ui --prefect --port {port}", project.env, project.folder).port
        page = httpx.URL(f"http://127.0.0.1:{port}/")
        api = page.join(client.get(page.join("ui-settings")).json()["api_url"])
        assert api.port == port
        assert [run["name"] for run in client.post(f"{api}/flow_runs/filter").json()] == [
            "own games"
        ]
        port = serve("inarow ui --port {port}", project.env, project.folder).port
        named = f"http://127.0.0.1:{port}/api/2.0/mlflow/experiments/get-by-name"
        assert client.get(named, params={"experiment_name": "inarow-connect4"}).is_success
    assert (project.home / ".prefect/prefect.db").read_text() == "not a database"


@pytest.fixture
def project(small_project):
    project = small_project()
    project.train_with(generations=3)
    project.replace(promotion=FLOORS | {"exam_positions": 10, "most_games": 100})
    project.commit()
    return project


def changes(project):
    return project.run("git", "status", "--porcelain").stdout.split()


@pytest.mark.slow
def test_retrain_starts_from_the_champion_and_changes_only_the_champion(project):
    done = project.run("inarow", "retrain", "--json")
    first = read_card(project.folder / "champion/connect4")
    assert json.loads(done.stdout)["candidate"] == first.sha256
    assert changes(project) == ["??", "champion/"]
    flows = project.prefect_rows("select name from flow")
    assert {name for (name,) in flows} == STEPS | {"retrain"}
    champion = project.mlflow().get_model_version_by_alias("inarow-connect4", "champion")
    assert champion.tags["model_sha256"] == first.sha256

    project.replace(promotion=FLOORS | {"least_scores": {"minimax:depth=4": 1.0}})
    project.commit()
    project.run("inarow", "retrain", status=3)
    assert changes(project) == []
    second, _ = [run for run in project.mlflow_runs() if "parent_sha256" in run.data.tags]
    assert second.data.tags["parent_sha256"] == first.sha256
    assert second.data.params["seed"] != str(first.seed)


@pytest.mark.slow
def test_retrain_runs_on_a_schedule(project, serve, tmp_path):
    env = project.env | {"PREFECT_HOME": str(tmp_path)}
    server = serve("prefect server start --no-ui --host 127.0.0.1 --port {port}", env)
    api = project.env["PREFECT_API_URL"] = f"http://127.0.0.1:{server.port}/api"
    script = project.write("weekly.py", SERVE)
    project.commit()
    served = serve(f"python {script.name}", project.env, project.folder)

    def ended():
        assert served.poll() is None
        query = {
            "flows": {"name": {"any_": ["retrain"]}},
            "flow_runs": {"state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}},
        }
        return httpx.post(f"{api}/flow_runs/filter", json=query, timeout=60).json()

    project.wait_for(ended, pause=1)
    (run,) = ended()
    assert (run["state_type"], run["auto_scheduled"]) == ("COMPLETED", True)
    assert changes(project) == ["??", "champion/"]
    assert not (project.folder / ".prefect").exists()
