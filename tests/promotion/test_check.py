"""`inarow promote --check`, on pull requests that try to get round it."""

import json
import shutil

import pytest

from inarow.network.model import read_card

pytestmark = pytest.mark.usefixtures("mirrored_champions")


def check(project, change):
    project.git("switch", "-q", "-C", "proposal")
    change()
    project.commit()
    project.git("switch", "-q", "main")
    outcome = project.promote("--check", "proposal")
    assert not project.git("status", "--porcelain")
    return outcome


def add_to_line(project, model):
    file = project.champion / "evidence.json"
    evidence = json.loads(file.read_text())
    evidence["line"][read_card(model).sha256] = None
    file.write_text(json.dumps(evidence))


def test_a_branch_is_not_blamed_for_a_champion_promoted_since(project, models):
    project.git("branch", "proposal")
    project.promote(models["best"])
    project.commit()
    assert project.promote("--check", "proposal")[:2] == (0, "")


def test_a_rollback_and_a_revert_pass_on_the_floors(project, models):
    project.promote(models["best"])
    project.commit()
    for change in (lambda: project.promote("--rollback"), lambda: project.git("revert", "HEAD")):
        outcome = check(project, change)
        assert outcome.status == 0
        assert "former champion" in outcome.out


def test_a_former_champion_cannot_be_forged_in_evidence_or_history(project, models):
    def change():
        add_to_line(project, models["weak"])
        assert project.promote(models["weak"]).status == 0
        project.commit()
        for name in ("good", "weak"):
            assert project.promote(models[name]).status == 0

    outcome = check(project, change)
    assert outcome.status == 3
    assert "not clearly stronger" in outcome.out


@pytest.mark.parametrize("behind", ["good", "best"])
def test_nor_can_one_be_planted_for_later(project, models, behind):
    def change():
        project.promote(models[behind])
        add_to_line(project, models["weak"])

    assert check(project, change).status == 3


def test_a_first_champion_needs_only_the_floors(empty_project, models, tmp_path):
    project = empty_project.copy(tmp_path / "new")
    assert "first champion" in check(project, lambda: project.promote(models["weak"])).out


def link_graph(champion):
    (champion / "model.onnx").unlink()
    (champion / "model.onnx").symlink_to("../../params.yaml")


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (shutil.rmtree, "must hold just"),
        (lambda champion: (champion / "extra.py").touch(), "must hold just"),
        (link_graph, "must be a plain file"),
        (lambda c: shutil.copytree(c, c.with_name("CONNECT4")), "must be named connect4"),
        (lambda champion: (champion / "evidence.json").write_text("{}"), "is damaged"),
    ],
)
def test_a_folder_that_is_no_champion(project, change, why):
    outcome = check(project, lambda: change(project.champion))
    assert outcome.status == 2
    assert why in outcome.err


def test_an_unknown_commit(project):
    assert "knows no commit" in project.promote("--check=--output=file").err
