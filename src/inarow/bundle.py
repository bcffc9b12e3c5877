"""The repository's own files that come with inarow. setup.py copies them into each wheel."""

from pathlib import Path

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
FOLDERS = ("champion", "studies")
COPIES = Path(__file__).resolve().with_name("_bundled")  # absent from a checkout


def bundled(name: str) -> Path:
    """`name` is a path from the repository's root: a template, or in one of the folders."""
    return (COPIES if COPIES.is_dir() else COPIES.parents[2]) / name
