import json
import os
import re
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path
from unittest.mock import Mock

import pytest

from inarow.cli.main import main
from inarow.support.project import TEMPLATES, WORKFLOWS

ROOT = Path(__file__).parents[1]


def git(*words):
    subprocess.run(["git", *map(str, words)], check=True, capture_output=True)


def stages_in(folder):
    """What DVC itself finds there."""
    command = [sys.executable, "-m", "dvc", "stage", "list", "--name-only"]
    return subprocess.check_output(command, cwd=folder, text=True).split()


def test_an_empty_folder_gets_the_repositorys_own_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    main(["init"])
    assert all((tmp_path / name).read_bytes() == (ROOT / name).read_bytes() for name in TEMPLATES)
    assert "train@self_play" in stages_in(tmp_path)
    assert not (tmp_path / "champion").exists()


def test_the_templates_include_those_that_dvc_yaml_names():
    named = set(re.findall(r"template: (\S+\.json)", (ROOT / "dvc.yaml").read_text()))
    assert named and named <= set(TEMPLATES)


def test_nothing_is_overwritten(tmp_path, capsys):
    (tmp_path / "params.yaml").write_text("mine")
    (tmp_path / ".gitignore").symlink_to(tmp_path / "elsewhere")
    main(["init", str(tmp_path)])
    assert (tmp_path / "params.yaml").read_text() == "mine"
    assert (tmp_path / ".gitignore").is_symlink() and not (tmp_path / "elsewhere").exists()
    assert "params.yaml, which differs" in capsys.readouterr().out
    main(["init", str(tmp_path)])
    assert "created" not in capsys.readouterr().out


@pytest.mark.parametrize("ignored", [False, True])
def test_a_repository_around_it_is_used_unless_it_ignores_the_folder(ignored, tmp_path):
    git("init", tmp_path)
    (tmp_path / ".gitignore").write_text("my project/\n" * ignored)
    project = tmp_path / "my project"
    main(["init", str(project)])
    assert (project / ".git").exists() == ignored
    assert "train@self_play" in stages_in(project)


def test_it_works_without_git(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    main(["init", str(tmp_path)])
    assert "train@self_play" in stages_in(tmp_path)


def test_a_file_is_no_folder(tmp_path, capsys):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(SystemExit, match="2"):
        main(["init", str(tmp_path / "file")])
    assert "cannot write" in capsys.readouterr().err


def test_ci_installs_this_very_code_and_the_locked_versions(tmp_path, capsys):
    main(["init", "--ci", str(tmp_path)])
    option, source = (tmp_path / ".github/requirements.txt").read_text().splitlines()
    pins = (tmp_path / ".github" / option.split()[1]).read_text().splitlines()[1:]
    assert len(dict(pin.split("==") for pin in pins)) == len(pins)  # or pip would refuse them
    assert f"numba=={metadata.version('numba')}" in pins
    with zipfile.ZipFile(tmp_path / source) as wheel:
        assert wheel.read("inarow_pipelines/plan.py") == (ROOT / "pipelines/plan.py").read_bytes()
    workflows = [(tmp_path / name).read_text() for name in WORKFLOWS]
    assert all("pip install" in text and "./run" not in text for text in workflows)
    capsys.readouterr()
    main(["init", "--ci", str(tmp_path)])
    assert not re.search("created|differs", capsys.readouterr().out)


def test_ci_pins_the_commit_that_was_installed_from_the_web(tmp_path, monkeypatch):
    url = "https://example.com/inarow.git"
    origin = json.dumps({"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc123"}})
    monkeypatch.setattr(metadata, "distribution", lambda _: Mock(read_text=lambda _: origin))
    main(["init", "--ci", str(tmp_path)])
    assert f"inarow @ git+{url}@abc123\n" in (tmp_path / ".github/requirements.txt").read_text()
    assert not list(tmp_path.glob(".github/*.whl"))


def test_ci_is_refused_where_github_would_not_look(tmp_path, capsys):
    git("init", tmp_path)
    with pytest.raises(SystemExit, match="2"):
        main(["init", "--ci", str(tmp_path / "below")])
    assert "top of a git repository" in capsys.readouterr().err
