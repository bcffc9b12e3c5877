"""Where a long stage works. DVC deletes a stage's outputs before it runs, but not these folders."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from inarow.support.files import key_of, untracked_folder
from inarow.support.project import project_root
from inarow_pipelines.plans import Plan

UNFINISHED = ".unfinished"
DELIVERED = "delivered"


@contextmanager
def workshop(name: str, plan: Plan) -> Iterator[Path]:
    """A folder that only a run of the very same plan finds again.

    It outlives the stage, since a kill can still come before DVC has recorded the outputs.
    """
    folder = untracked_folder(project_root() / UNFINISHED) / f"{name}-{key_of(plan.model_dump())}"
    with FileLock(f"{folder}.lock"):
        yield folder
        (folder / DELIVERED).touch()


def clear_delivered() -> None:
    for note in (project_root() / UNFINISHED).glob(f"*/{DELIVERED}"):
        with suppress(Timeout), FileLock(f"{note.parent}.lock", timeout=0):
            # Renamed first, so that a half-deleted folder is never taken for work to resume.
            note.parent.rename(note.parent.with_suffix(".deleted"))
    for folder in (project_root() / UNFINISHED).glob("*.deleted"):
        shutil.rmtree(folder, ignore_errors=True)
