"""Where champions are kept: in champion/, in .promotion/ once replaced, and in git's commits."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock

from inarow.network.model import CARD, CHAMPION, GRAPH, PROMOTION_FILES, successor_folder
from inarow.promotion.candidate import MODEL_FILES, check_file
from inarow.promotion.evidence import EVIDENCE, Evidence, read_evidence
from inarow.support.errors import InputError
from inarow.support.files import hash_of_files, untracked_folder

FILES = sorted([*MODEL_FILES, EVIDENCE])


class ChampionStore:
    """A board's folder in champion/, changed so that a kill at any moment does no harm.

    A folder cannot be renamed over another. So a promotion takes effect when its draft is renamed
    to the successor's folder, and whoever comes next completes the renames that follow.
    """

    def __init__(self, project: Path, board: str) -> None:
        self.folder = project / CHAMPION / board
        self._files = project / PROMOTION_FILES
        self._successor = successor_folder(project, board)
        self._draft = self._files / "draft" / board
        self._unfinished = self._files / f"{board}.unfinished"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Waits for other promotions, and completes one that was killed. All else needs this."""
        with FileLock(untracked_folder(self._files) / "lock"):
            self._install_successor()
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
        self._install_successor()

    def unfinished(self) -> Evidence | None:
        """Of a promotion that took effect, but was killed before it could say so."""
        if not (self._unfinished.exists() and self.champion()):
            return None
        evidence = read_evidence(self.folder)
        return evidence if evidence.candidate == self._unfinished.read_text() else None

    def finish(self) -> None:
        self._unfinished.unlink()

    def _install_successor(self) -> None:
        if not self._successor.exists():
            return
        if self.folder.exists():
            self._keep_champion()
        _move(self._successor, self.folder)

    def _keep_champion(self) -> None:
        """Under the hash of its bytes, as its card may be wrong. Nothing kept is ever deleted."""
        graph = self.folder / GRAPH
        kept = self.former(hash_of_files(graph) if graph.is_file() else self.folder.name)
        if kept.exists():  # from an earlier time as champion, with other evidence
            older = (kept.with_name(f"{kept.name}-{number}") for number in count(1))
            _move(kept, next(folder for folder in older if not folder.exists()))
        _move(self.folder, kept)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)


def _write_to_disk(file: Path, content: bytes) -> None:
    with file.open("wb") as out:
        out.write(content)
        out.flush()
        os.fsync(out.fileno())


def commit_of(project: Path, revision: str) -> str:
    wanted = f"{revision}^{{commit}}"
    try:
        return _git(project, "rev-parse", "--verify", "--end-of-options", wanted).decode().strip()
    except InputError as error:
        raise InputError(f"git knows no commit {revision!r} here: fetch it first") from error


def changed_boards(project: Path, commit: str) -> list[str]:
    """The entries of champion/ that the commit has changed since it branched off."""
    options = "--name-only", "--no-renames", "--relative", "-z"
    paths = _entries(_git(project, "diff", *options, f"HEAD...{commit}", "--", CHAMPION))
    return sorted({path.removeprefix(f"{CHAMPION}/").partition("/")[0] for path in paths})


def champion_files(project: Path, commit: str, board: str) -> dict[str, bytes]:
    """Read as git objects: nothing is checked out or run, and no link is followed."""
    folder, blobs = f"{CHAMPION}/{board}/", {}
    for entry in _entries(_git(project, "ls-tree", "--long", "-z", commit, "--", folder)):
        mode, _, blob, size, path = entry.split(maxsplit=4)
        is_plain = mode in ("100644", "100755")
        check_file(repr(path), is_plain, int(size) if is_plain else 0)
        blobs[path.removeprefix(folder)] = blob
    if sorted(blobs) != FILES:
        raise InputError(f"{folder} must hold just {', '.join(FILES)}, as `inarow promote` writes")
    return {name: _git(project, "cat-file", "blob", blob) for name, blob in blobs.items()}


def former_champion_files(project: Path, board: str, sha256: str) -> dict[str, bytes]:
    """From the first commit whose card names that hash."""
    search = "--reverse", "--format=%H", f"-S{sha256}", "--", f"{CHAMPION}/{board}/{CARD}"
    commits = _git(project, "log", *search).decode().split()
    if not commits:
        raise InputError(f"the former champion {sha256[:12]} is in no commit of this clone")
    return champion_files(project, commits[0], board)


def _entries(output: bytes) -> list[str]:
    return output.decode(errors="replace").split("\0")[:-1]


def _git(project: Path, *arguments: str) -> bytes:
    done = subprocess.run(["git", *arguments], cwd=project, capture_output=True)
    if done.returncode:
        raise InputError(f"git {arguments[0]}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
