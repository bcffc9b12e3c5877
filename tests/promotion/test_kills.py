import os
import random
import signal
import subprocess
import sys
import time
from contextlib import chdir

import pytest

from inarow.game.rules import rules_of
from inarow.network.model import Model, find_model, read_card
from inarow.promotion.gate import standing

RULES = rules_of("connect4")


def playing_champion(project):
    with chdir(project.folder):
        folder = find_model(RULES, "champion")
    assert Model(folder, RULES).card.sha256 == standing(folder)[0]
    return standing(folder)[0]


def states_during(project, words, folder):
    """What a kill would leave just before each step that changes the disk."""
    states, busy = [], []

    def watched(step):
        def copy_first(*arguments, **more):
            if not busy:
                busy.append(True)
                states.append(project.copy(folder / str(len(states))))
                busy.clear()
            return step(*arguments, **more)

        return copy_first

    with pytest.MonkeyPatch.context() as patch:
        for name in ("rename", "fsync", "unlink", "rmdir"):
            patch.setattr(os, name, watched(getattr(os, name)))
        assert project.promote(*words).status == 0
    return [s for s in states if not is_finished(s, project)]


def is_finished(state, project):
    is_open = any(state.folder.glob(".promotion/*.unfinished"))
    return not is_open and playing_champion(state) == playing_champion(project)


@pytest.mark.parametrize("rollback", [False, True])
def test_a_kill_at_any_step_leaves_a_champion_and_a_rerun_finishes(
    project, models, mirrored_champions, tmp_path, rollback
):
    words, old, new = [models["best"]], models["good"], models["best"]
    if rollback:
        for step in ([models["weak"], "--new-line"], [old], [new]):
            project.promote(*step)
        words, old, new = ["--rollback"], new, old
    states = states_during(project, words, tmp_path)
    assert {playing_champion(s) for s in states} == {read_card(m).sha256 for m in (old, new)}
    assert not all(state.champion.exists() for state in states)
    for state in states:
        mirrored_champions.clear()
        assert state.promote(*words).status == 0
        assert state.holds(new)
        assert standing(state.champion) == standing(project.champion)
        assert len(mirrored_champions) == 1


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_real_kills_leave_no_run_open(project, models, stop):
    import mlflow

    command = [sys.executable, "-c", "from inarow.cli.main import main; main()"]
    command += ["promote", str(models["best"])]
    rng, best = random.Random(stop), read_card(models["best"]).sha256
    for sign in (".promotion/draft/*", "mlflow.db.lock", "mlruns/*/*", "mlruns/*/models/*"):
        with subprocess.Popen(command, cwd=project.folder) as process:
            while process.poll() is None and not any(project.folder.glob(sign)):
                time.sleep(0.005)
            time.sleep(rng.random() / 5)
            process.send_signal(stop)
        assert playing_champion(project) in (best, read_card(models["good"]).sha256)
    assert subprocess.run(command, cwd=project.folder).returncode == 0
    assert project.holds(models["best"])
    client = mlflow.MlflowClient(f"sqlite:///{project.folder / 'mlflow.db'}")
    (version,) = client.search_model_versions()
    assert client.get_model_version_by_alias(version.name, "champion").tags["model_sha256"] == best
    runs = client.search_runs([client.get_experiment_by_name(version.name).experiment_id])
    assert [run.info.status for run in runs] == ["FINISHED"]
