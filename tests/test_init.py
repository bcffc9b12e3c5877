import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from inarow.cli.main import main
from inarow.support.project import TEMPLATES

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
