"""Hashing files, and writing them so that a kill or a full disk never leaves half of one."""

import atexit
import hashlib
import json
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from platformdirs import user_cache_path

DRAFT = ".draft-"


@contextmanager
def drafting(file: Path) -> Iterator[Path]:
    """Gives a path to write, which then takes the file's place. One writer at a time."""
    draft = file.with_name(DRAFT + file.name)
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


def scratch_folder() -> Path:
    """An empty folder that lasts until the process ends."""
    folder = tempfile.mkdtemp(prefix="inarow-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def cache_root() -> Path:
    """Below the home folder, or if that cannot be written, in one that lasts for this command."""
    root = user_cache_path("inarow")
    with suppress(OSError):
        root.mkdir(parents=True, exist_ok=True)
        if os.access(root, os.W_OK):
            return root
    logging.getLogger(__name__).warning(
        f"Cannot write to {root}, so every start is slow: set HOME to a folder that you can write."
    )
    os.environ["XDG_CACHE_HOME"] = str(scratch_folder())  # for our child processes too
    return user_cache_path("inarow", ensure_exists=True)


def cache_folder(kind: str, *facts: Any) -> Path:
    """Where this machine keeps what follows from just these facts, for all projects."""
    folder = cache_root() / "sweeps" / f"{kind}-{key_of(*facts)}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def sqlite_url(file: Path) -> str:
    return f"sqlite:///{quote(str(file))}"


def untracked_folder(folder: Path) -> Path:
    """Makes a folder that git passes over."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".gitignore").write_text("*\n")
    return folder


def hash_of_files(*files: Path) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()


def key_of(*facts: Any) -> str:
    """A short name for work that depends on just these facts, which must fit into JSON."""
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:12]
