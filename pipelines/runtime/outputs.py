"""A stage's outputs. DVC deletes them before the stage runs, with whatever lies among them.

So a stage works in a resume folder, which outlives a kill, and copies its outputs from there at
the end. And no stage may start while an output holds a file that could not be got back.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import colorama
from dvc.exceptions import DvcException
from dvc.repo import Repo
from filelock import FileLock, Timeout

from inarow.support.errors import InputError, run_command
from inarow.support.files import DRAFT, drafting, key_of, untracked_folder, write_whole
from inarow.support.project import project_root

UNFINISHED = ".unfinished"
DELIVERED = "delivered.json"  # in a resume folder: the MD5 of each output file
FILES_NAMED = 10

# Importing DVC has wrapped sys.stderr, and TensorFlow's logging would then close a notebook's own.
colorama.deinit()


@contextmanager
def dvc_repository() -> Iterator[Repo]:
    try:
        with Repo() as repo:
            yield repo
    except DvcException as error:
        raise InputError(f"{error}: {error.__cause__}" if error.__cause__ else error) from error


@contextmanager
def resume_folder(stage: str) -> Iterator[Path]:
    """A folder that only a run with the very same dependencies finds again."""
    with dvc_repository() as repo:
        clear_resume_folders(repo)
        declared = repo.stage.get_target(stage)
        key = key_of([dependency.get_hash().value for dependency in declared.deps])
        outputs = [Path(os.path.relpath(output.fs_path)) for output in declared.outs]
    folder = untracked_folder(project_root() / UNFINISHED) / f"{stage}-{key}"
    with FileLock(f"{folder}.lock"):
        yield folder
        files = [file.relative_to(folder) for path in outputs for file in _files(folder / path)]
        hashes = {str(file): _md5(folder / file) for file in files}
        write_whole(folder / DELIVERED, json.dumps(hashes).encode())
        with dvc_repository() as repo:
            refuse_to_lose_files(repo)  # again, for those that came while this stage ran
        for file in files:
            with drafting(file) as draft:
                shutil.copyfile(folder / file, draft)


def clear_resume_folders(repo: Repo) -> None:
    """Those whose outputs DVC has stored. Until then a kill or a full disk could lose the work."""
    for note in (project_root() / UNFINISHED).glob(f"*/{DELIVERED}"):
        with suppress(Timeout, FileNotFoundError), FileLock(f"{note.parent}.lock", timeout=0):
            if all(map(repo.cache.local.exists, json.loads(note.read_bytes()).values())):
                # Renamed first, so that a half-deleted folder is never taken for work to resume.
                note.parent.rename(f"{note.parent}.deleted")
                Path(f"{note.parent}.lock").unlink()
    for folder in (project_root() / UNFINISHED).glob("*.deleted"):
        shutil.rmtree(folder, ignore_errors=True)


def output_paths(repo: Repo) -> list[Path]:
    return [Path(output.fs_path).resolve() for output in _outputs(repo)]


def refuse_to_lose_files(repo: Repo) -> None:
    """A file is safe if it is as dvc.lock has it, or DVC's cache or a resume folder has a copy."""
    notes = (project_root() / UNFINISHED).glob(f"*/{DELIVERED}")
    delivered = {md5 for note in notes for md5 in json.loads(note.read_bytes()).values()}
    at_risk = []
    for output in _outputs(repo):
        files = _files(Path(output.fs_path))
        # DVC's hash passes over the files in .dvcignore, so they are counted too.
        if not files or (len(files) == (output.meta.nfiles or 1) and not output.changed_checksum()):
            continue
        for file in files:
            if (md5 := _md5(file)) not in delivered and not repo.cache.local.exists(md5):
                at_risk.append(os.path.relpath(file))
    if at_risk:
        more = f", and {len(at_risk) - FILES_NAMED:,} more" if len(at_risk) > FILES_NAMED else ""
        raise InputError(
            "DVC would delete these files, which lie among the pipeline's outputs but are not as "
            f"it made them. Move or delete them first: {', '.join(at_risk[:FILES_NAMED])}{more}"
        )


def _outputs(repo: Repo) -> list[Any]:
    """Of inarow's stages. The user may have stages of their own."""
    stages = (stage for stage in repo.index.stages if "inarow_pipelines" in str(stage.cmd))
    outputs = (output for stage in stages for output in stage.outs)
    return [output for output in outputs if not output.def_path.startswith(".plan/")]


def _files(path: Path) -> list[Path]:
    """Without the drafts that a kill left, and the notes of macOS's Finder."""
    files = (file for file in (path, *sorted(path.rglob("*"))) if file.is_file())
    return [file for file in files if not file.name.startswith((DRAFT, ".DS_Store"))]


def _md5(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _check() -> None:
    with dvc_repository() as repo:
        refuse_to_lose_files(repo)


if __name__ == "__main__":  # for ./run, since `dvc exp run` empties the outputs before any stage
    run_command(_check)
