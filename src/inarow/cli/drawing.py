"""The board as text. The sides differ in shape as well as colour."""

import os
import sys

from inarow.game.transcript import EMPTY, SIDES, Transcript, move_name

_MARKS = {EMPTY: ".", 0: "X", 1: "O"}
# Codes of ANSI's "select graphic rendition". The board has a background, to suit any terminal.
_STYLES = {EMPTY: "38;5;68", 0: "1;38;5;203", 1: "1;38;5;220"}
_BOARD, _WINNING = "48;5;17", "7"


def side_name(side: int) -> str:
    return f"{SIDES[side]} ({_MARKS[side]})"


def draw(transcript: Transcript) -> str:
    """The last stone stands in round brackets, and a winning line in square ones."""
    rules, cells = transcript.rules, _cells(transcript)
    starts = range(0, len(cells), rules.columns)
    rows = ["".join(cells[start : start + rules.columns]) for start in starts]
    heads = [move_name(rules, move) for move in range(rules.columns)]
    labels = [""] * rules.rows
    if not rules.gravity:  # a cell's name is its column's letter and its row's number
        heads, labels = [head[0] for head in heads], [move_name(rules, at)[1:] for at in starts]
    lines = [*zip(labels, rows, strict=True), ("", "".join(f"{head:^3}" for head in heads))]
    return "\n".join(f"{label:>2} {line}".rstrip() for label, line in lines)


def _cells(transcript: Transcript) -> list[str]:
    last, winning = transcript.played_cells()[-1:], transcript.winning_cells()
    cells = []
    for cell, owner in enumerate(transcript.owners()):
        left, right = "[]" if cell in winning else "()" if cell in last else "  "
        style = [_BOARD, _STYLES[owner], *[_WINNING] * (cell in winning)]
        cells.append(_paint(left + _MARKS[owner] + right, ";".join(style)))
    return cells


def _paint(text: str, style: str) -> str:
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{style}m{text}\x1b[0m" if wanted and sys.stdout.isatty() else text
