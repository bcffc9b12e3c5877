"""Where things are: the project that a command runs in, and the files that come with inarow."""

import os
import shutil
import subprocess
from pathlib import Path


def project_root() -> Path:
    """Queued and temporary DVC experiments run in a copy, and are told where the original is."""
    if root := os.environ.get("DVC_ROOT"):
        return Path(root)
    here = Path.cwd()
    return next((f for f in (here, *here.parents) if (f / "dvc.yaml").is_file()), here)


def git_state() -> tuple[str | None, bool]:
    """The present commit, if there is one, and whether tracked files differ from it."""

    def git(*arguments: str) -> str:
        return subprocess.run(["git", *arguments], capture_output=True, text=True).stdout.strip()

    if not (commit := shutil.which("git") and git("rev-parse", "--verify", "-q", "HEAD")):
        return None, False
    but_results = "--", ".", ":!dvc.lock", ":!reports"
    return commit, bool(git("status", "--porcelain", "--untracked-files=no", *but_results))


# What `inarow init` puts into a new project.
TEMPLATES = (
    "params.yaml",
    "dvc.yaml",
    "pipelines/curves.json",
    ".dvc/config",
    ".dvc/.gitignore",
    ".dvcignore",
    ".gitignore",
)
# What `inarow init --ci` makes its files from.
WORKFLOWS = tuple(
    f".github/workflows/{name}.yml" for name in ("learning", "gate", "challenge", "mirror")
)
LOCK = "uv.lock"
FOLDERS = ("champion", "studies")
COPIES = Path(__file__).resolve().parents[1] / "_bundled"  # absent from a checkout


def bundled(name: str) -> Path:
    """`name` is a path from the repository's root: a template, or in one of the folders."""
    return (COPIES if COPIES.is_dir() else COPIES.parents[2]) / name


def bundled_names() -> list[str]:
    files = (file for name in FOLDERS for file in bundled(name).rglob("*") if file.is_file())
    return [*TEMPLATES, *WORKFLOWS, LOCK, *(str(file.relative_to(bundled(""))) for file in files)]
