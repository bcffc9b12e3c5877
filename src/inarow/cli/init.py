"""`inarow init`: starting a project from the repository's own settings and stages."""

import os
import shutil
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from inarow.cli.ci_files import ci_files
from inarow.support.errors import InputError
from inarow.support.files import write_whole
from inarow.support.project import TEMPLATES, bundled


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="(default: this one)")
    parser.add_argument(
        "--ci", action="store_true", help="add GitHub workflows that train and guard the champion"
    )
    parser.epilog = "Files that exist already are left as they are."


def run(given: Namespace) -> None:
    for line in start_project(given.folder, given.ci):
        print(line)
    print(
        "\nNext, `dvc repro` trains. For a quick trial, first set `preset: smoke` in params.yaml."
    )
    scripts = Path(sys.executable).parent
    if Path(shutil.which("python") or "").parent != scripts:
        print(f"The stages call `python`, so first activate the environment in {scripts.parent}.")


WITHOUT_GIT = b"[core]\n    no_scm = true\n"


def start_project(folder: Path, with_ci: bool = False) -> Iterator[str]:
    """Creates what is missing, and tells of each step."""
    try:
        for name in TEMPLATES:
            yield _create(folder / name, bundled(name).read_bytes())
        if not shutil.which("git"):
            yield _create(folder / ".dvc/config.local", WITHOUT_GIT) + ", as git is not installed"
        elif not _is_tracked(folder):
            _git_init(folder)
            yield "created a git repository; `dvc exp run` needs a first commit in it"
        if with_ci:
            if not (folder / ".git").exists():
                raise InputError(f"--ci needs {folder} to be the top of a git repository")
            for name, content in ci_files().items():
                yield _create(folder / name, content)
            yield "on GitHub, require the checks `learning` and `gate`, and a review of .github/"
    except OSError as error:
        raise InputError(f"cannot write {error.filename}: {error.strerror}") from error


def _create(file: Path, content: bytes) -> str:
    if os.path.lexists(file):
        if file.is_file() and file.read_bytes() == content:
            return f"kept    {file}"
        return f"kept    {file}, which differs from inarow's"
    write_whole(file, content)
    return f"created {file}"


def _is_tracked(folder: Path) -> bool:
    """DVC refuses a folder outside git, and one that the repository around it ignores."""
    command = ["git", "check-ignore", "dvc.yaml"]
    return subprocess.run(command, cwd=folder, capture_output=True).returncode == 1


def _git_init(folder: Path) -> None:
    done = subprocess.run(["git", "init"], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise InputError(f"`git init` failed in {folder}: {done.stderr.strip()}")
