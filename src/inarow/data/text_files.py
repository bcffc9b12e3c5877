"""Text files that users bring, with an entry on each line."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import dropwhile
from pathlib import Path
from typing import TypeVar

from inarow.errors import InputError

MOST_BYTES = 100_000_000

Entry = TypeVar("Entry")
Line = tuple[int, str]  # its number, and its text


def read_lines(file: Path) -> list[Line]:
    """Leaves out comments and empty rows."""
    try:
        if file.stat().st_size > MOST_BYTES:
            raise InputError(f"{file} is larger than the limit of {MOST_BYTES:,} bytes")
        lines = enumerate(file.read_text(encoding="utf-8-sig").splitlines(), 1)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text: save it as UTF-8") from error
    return [(number, text) for number, text in lines if trimmed(text)[:1] not in ("", "#")]


def trimmed(text: str) -> str:
    """Without the empty cells that a spreadsheet adds, and the quotes that it puts round text."""
    text = text.strip(" \t\xa0,;")
    return text if text.startswith("{") else text.replace('"', "").strip(" \t,;")


def is_heading(text: str) -> bool:
    """Whether a word comes before any digit."""
    return bool(re.match(r"[^{\[\d]*[^\W\d_]{3}", text))


def parse_lines(
    file: Path, lines: Iterable[Line], parse: Callable[[str], Entry]
) -> Iterator[Entry]:
    for number, text in lines:
        try:
            yield parse(text)
        except InputError as error:
            raise InputError(f"{file}, line {number}: {error}") from error


def read_entries(file: Path, parse: Callable[[str], Entry]) -> list[Entry]:
    """Those below any title and header."""
    lines = dropwhile(lambda line: is_heading(line[1]), read_lines(file))
    if not (entries := list(parse_lines(file, lines, lambda text: parse(trimmed(text))))):
        raise InputError(f"{file} holds no positions")
    return entries
