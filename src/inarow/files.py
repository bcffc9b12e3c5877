"""Writing files so that a kill or a full disk never leaves half of one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def drafting(file: Path) -> Iterator[Path]:
    """Gives a path to write, which then takes the file's place. One writer at a time."""
    draft = file.with_name(f".draft-{file.name}")
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.unlink(missing_ok=True)
    try:
        yield draft
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(file: Path, content: bytes) -> None:
    with drafting(file) as draft:
        draft.write_bytes(content)


def untracked_folder(folder: Path) -> Path:
    """Makes a folder that git passes over."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".gitignore").write_text("*\n")
    return folder
