"""Text files that users bring: a line for each entry, or a table with a column of moves."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple, TypeVar

from inarow.support.errors import InputError

MOST_BYTES = 100_000_000
COLUMN = "moves"
SEPARATORS = ",;\t|"

Entry = TypeVar("Entry")
Line = tuple[int, str]  # its number, and its text


class Body(NamedTuple):
    """What a file has below its title and header."""

    file: Path
    lines: list[Line]
    is_a_column: bool  # whether the lines are just a table's cells under `moves`

    def parse(self, parse: Callable[[str], Entry]) -> Iterator[Entry]:
        for number, text in self.lines:
            try:
                yield parse(text)
            except InputError as error:
                raise InputError(f"{self.file}, line {number}: {error}") from error


def read_body(file: Path, what: str) -> Body:
    lines = _read_lines(file)
    cells = _moves_column(file, lines)
    if cells is None:
        lines = list(dropwhile(lambda line: _is_heading(line[1]), lines))
        body = Body(file, [(number, _trimmed(text)) for number, text in lines], False)
    else:
        body = Body(file, cells, True)
    if not body.lines:
        raise InputError(f"{file} holds no {what}")
    return body


def check_size(file: Path) -> None:
    if file.stat().st_size > MOST_BYTES:
        raise InputError(f"{file} is larger than the limit of {MOST_BYTES:,} bytes")


def _read_lines(file: Path) -> list[Line]:
    """Leaves out comments and empty rows."""
    try:
        check_size(file)
        lines = enumerate(file.read_text(encoding="utf-8-sig").splitlines(), 1)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text: save it as UTF-8") from error
    return [(number, text) for number, text in lines if _trimmed(text)[:1] not in ("", "#")]


def _trimmed(text: str) -> str:
    """Without the empty cells that a spreadsheet adds, and the quotes that it puts round text."""
    text = text.strip(" \t\xa0,;")
    return text if text.startswith("{") else text.replace('"', "").strip(" \t,;")


def _is_heading(text: str) -> bool:
    """Whether a word comes before any digit."""
    return bool(re.match(r"[^{\[\d]*[^\W\d_]{3}", text))


def _moves_column(file: Path, lines: list[Line]) -> list[Line] | None:
    """If some line is the header of a table that has such a column among others."""
    for place, (_, text) in enumerate(lines):
        for separator in SEPARATORS if COLUMN in text.lower() and "{" not in text else "":
            names = [name.strip(' "').lower() for name in text.split(separator)]
            if COLUMN in names and sum(map(bool, names)) > 1:
                return list(_cells(file, lines[place:], separator))
    return None


def _cells(file: Path, table: list[Line], separator: str) -> Iterator[Line]:
    texts = (f"{text.rstrip(' ')}\n" for _, text in table)
    rows = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        names = [name.strip().lower() for name in next(rows)]
        column = names.index(COLUMN)
        for cells in rows:
            if len(cells) <= column or any(cell.strip() for cell in cells[len(names) :]):
                raise ValueError(f"it has {len(cells)} cells, but the header has {len(names)}")
            if cells[0].strip(" :").lower() == "total":  # a spreadsheet's sum can look like moves
                continue
            if not cells[column].strip():
                raise ValueError("it has no moves")
            yield table[rows.line_num - 1][0], cells[column]
    except (csv.Error, ValueError) as error:
        raise InputError(f"{file}, line {table[rows.line_num - 1][0]}: {error}") from error
