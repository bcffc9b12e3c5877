import json
import os
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from inarow.network.model import read_card
from inarow.promotion.evidence import read_evidence
from inarow.promotion.gate import standing
from inarow.promotion.project import Champions
from inarow.settings.params import load_settings
from inarow.support.project import bundled

pytestmark = pytest.mark.usefixtures("mirrored_champions")


def test_a_better_model_is_installed_with_its_evidence(project, models, mirrored_champions):
    outcome = project.promote(models["best"], "--json")
    good, best = (read_card(models[name]).sha256 for name in ("good", "best"))
    assert outcome.status == 0
    assert project.holds(models["best"])
    assert outcome.evidence == json.loads((project.champion / "evidence.json").read_text())
    assert outcome.evidence["line"] == {good: None, best: good}
    assert outcome.evidence["contest"]["score"] > 0.5
    assert str(project.folder.parent) not in outcome.out
    assert len(mirrored_champions) == 1


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("good", "the champion already"),
        ("twin of good", "not clearly stronger"),
        ("weak", "not clearly stronger"),
        ("useless", "misses a floor (score against random, sims=0"),
    ],
)
def test_a_rejection_says_why_and_changes_nothing(project, models, mirrored_champions, name, why):
    outcome = project.promote(models[name])
    assert outcome.status == 3
    assert why in outcome.out
    assert not project.git("status", "--porcelain")
    assert not mirrored_champions


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("most_seconds: 10", "most_seconds: 0.0001", "seconds a move"),
        ("most_mistakes: 0.5", "most_mistakes: 0.0", "mistake rate"),
        ("most_games: 400", "most_games: 4", "a tie keeps the champion"),
    ],
)
def test_each_limit_counts(project, models, old, new, why):
    project.edit("params.yaml", old, new)
    outcome = project.promote(models["weak"], "--json")
    assert outcome.status == 3
    assert why in outcome.evidence["reason"]


def test_a_dry_run_decides_alike_on_any_number_of_workers(project, models, monkeypatch):
    found = []
    for workers in "13":
        monkeypatch.setenv("INAROW_WORKERS", workers)
        found.append(project.promote(models["best"], "--dry-run", "--json").evidence)
        del found[-1]["floors"][0]  # the time per move
    assert found[0] == found[1]
    assert found[0]["passed"]
    assert not project.git("status", "--porcelain")


def test_a_new_project_need_not_beat_the_bundled_champion(empty_project, models, tmp_path):
    project = empty_project.copy(tmp_path / "new")
    assert "no earlier champion" in project.promote("--rollback").err
    assert project.promote(models["useless"]).status == 3
    assert project.promote(models["weak"], "--json").evidence["champion"] is None
    assert project.holds(models["weak"])


def test_a_line_of_ones_own_rolls_back_step_by_step_without_git(project, models):
    shutil.rmtree(project.folder / ".git")
    assert project.promote(models["weak"], "--new-line").status == 0
    for name in ("good", "best"):
        assert project.promote(models[name], "--json").evidence["contest"]["finding"] == "stronger"
    for name in ("good", "weak"):
        assert project.promote("--rollback").status == 0
        assert project.holds(models[name])
    assert project.promote("--rollback").status == 2
    assert "a former champion needs only the floors" in project.promote(models["best"]).out


def test_no_replaced_champion_is_lost(project, models):
    def contents(folder):
        return {file.name: file.read_bytes() for file in folder.iterdir()}

    replaced = []
    for name in ("weak", "best", "good", "weak", "weak"):
        (project.champion / "notes.txt").write_text(f"note {len(replaced)}")
        replaced.append(contents(project.champion))
        assert project.promote(models[name], "--new-line").status == 0
    former = project.folder / ".promotion/former"
    kept = sorted(map(contents, former.iterdir()), key=lambda files: files["notes.txt"])
    assert kept == replaced
    assert contents(former / read_card(models["good"]).sha256) == replaced[3]


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_model_of_links_to_a_cache_is_installed_as_files(project, models, tmp_path, link):
    model = shutil.copytree(models["weak"], tmp_path / "model", copy_function=link)
    assert project.promote(model, "--new-line").status == 0
    assert project.holds(models["weak"])
    assert all(not f.is_symlink() and f.stat().st_nlink == 1 for f in project.champion.iterdir())


def test_the_matches_go_to_the_given_runner_and_can_be_sent_away(project, models):
    names = []

    def runner(jobs):
        names.extend(job.name for job in jobs)
        return (pickle.loads(pickle.dumps(job.work))() for job in jobs)

    settings = load_settings(project.folder / "params.yaml").promotion
    assert Champions(project.folder, settings, True, runner).promote(models["best"]).passed
    assert {"score against random, sims=2", "mistake rate, sims=0"} < set(names)
    assert names[-1] == "against the champion"


def test_a_fresh_clone_rolls_back_from_git_if_the_floors_allow(project, models, tmp_path):
    project.promote(models["best"])
    project.commit()
    clone = project.clone(tmp_path / "clone")
    clone.edit("params.yaml", "most_seconds: 10", "most_seconds: 0.0001")
    assert clone.promote("--rollback").status == 3
    clone.git("restore", "params.yaml")
    assert clone.promote("--rollback").status == 0
    assert clone.holds(models["good"])


def test_of_two_at_once_the_later_faces_the_new_champion(project, models):
    project.promote(models["weak"], "--new-line")
    champions = Champions(project.folder, load_settings(project.folder / "params.yaml").promotion)
    with ThreadPoolExecutor(2) as pool:
        both = pool.map(champions.promote, [models["good"], models["twin of good"]])
    later, earlier = sorted(both, key=lambda evidence: evidence.passed)
    assert (earlier.passed, later.passed) == (True, False)
    assert later.champion == earlier.candidate == read_card(project.champion).sha256


def test_a_champion_copied_in_by_hand_is_named_and_can_be_replaced(project, models):
    shutil.copytree(models["weak"], project.champion, dirs_exist_ok=True)
    outcome = project.promote(models["best"])
    assert outcome.status == 2
    assert "evidence.json is of another model" in outcome.err
    assert project.promote(models["best"], "--new-line").status == 0


@pytest.mark.parametrize(
    "words", [[], ["nowhere"], ["champion", "--rollback"], ["--rollback", "--new-line"]]
)
def test_bad_input(project, words):
    outcome = project.promote(*words)
    assert (outcome.status, outcome.out) == (2, "")


def test_the_shipped_champions_came_through_the_gate():
    for folder in bundled("champion").iterdir():
        champion, line = standing(folder)
        assert champion in line
        assert read_evidence(folder).passed
