"""Champions in git's commits. They are read as objects: nothing is checked out or run."""

import subprocess
from pathlib import Path

from inarow.network.model import CARD, CHAMPION
from inarow.promotion.candidate import MODEL_FILES, check_file
from inarow.promotion.evidence import EVIDENCE
from inarow.support.errors import InputError

FILES = sorted([*MODEL_FILES, EVIDENCE])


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
