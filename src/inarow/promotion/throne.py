"""A board's folder in champion/, and changing it so that a kill at any moment does no harm.

A folder cannot be renamed over another. So a promotion takes effect when its draft is renamed to
the successor's folder, and whoever comes next completes the two renames that follow.
"""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from inarow.network.model import CHAMPION, PROMOTION_FILES, successor_folder
from inarow.promotion.evidence import EVIDENCE, Evidence, read_evidence
from inarow.support.files import untracked_folder


class Throne:
    def __init__(self, project: Path, board: str) -> None:
        self.folder = project / CHAMPION / board
        self._files = project / PROMOTION_FILES
        self._successor = successor_folder(project, board)
        self._draft = self._files / "draft" / board
        self._unfinished = self._files / f"{board}.unfinished"

    @contextmanager
    def held(self) -> Iterator[None]:
        """Waits for other promotions, and completes one that was killed. All else needs this."""
        with FileLock(untracked_folder(self._files) / "lock"):
            self._crown_successor()
            try:
                yield
            finally:
                shutil.rmtree(self._draft, ignore_errors=True)

    def champion(self) -> Path | None:
        """The project's own, never the one that comes with inarow."""
        return self.folder if self.folder.exists() else None

    def former(self, sha256: str) -> Path:
        """Where a champion is kept once it is replaced, in case git never saw it."""
        return self._files / "former" / sha256

    def draft(self, files: Mapping[str, bytes]) -> Path:
        shutil.rmtree(self._draft, ignore_errors=True)
        self._draft.mkdir(parents=True)
        for name, content in files.items():
            _write_to_disk(self._draft / name, content)
        return self._draft

    def install_draft(self, evidence: Evidence) -> None:
        _write_to_disk(self._draft / EVIDENCE, f"{evidence.model_dump_json(indent=2)}\n".encode())
        _write_to_disk(self._unfinished, evidence.candidate.encode())
        _move(self._draft, self._successor)
        self._crown_successor()

    def unfinished(self) -> Evidence | None:
        """Of a promotion that took effect, but was killed before it could say so."""
        if not (self._unfinished.exists() and self.champion()):
            return None
        evidence = read_evidence(self.folder)
        return evidence if evidence.candidate == self._unfinished.read_text() else None

    def finish(self) -> None:
        self._unfinished.unlink()

    def _crown_successor(self) -> None:
        if not self._successor.exists():
            return
        if self.folder.exists():
            kept = self.former(read_evidence(self._successor).champion or self.folder.name)
            shutil.rmtree(kept, ignore_errors=True)
            _move(self.folder, kept)
        _move(self._successor, self.folder)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)


def _write_to_disk(file: Path, content: bytes) -> None:
    with file.open("wb") as out:
        out.write(content)
        out.flush()
        os.fsync(out.fileno())
