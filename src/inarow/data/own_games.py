"""The user's own games, from a text or CSV file of move strings to a dataset."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import dropwhile, islice
from pathlib import Path

import numpy as np

from inarow.data.dataset import part_file, write_games
from inarow.data.games import POLICY_SCALE, UNFINISHED, VALUE_SCALE, Games, Kind, blank_games
from inarow.data.play import shard_sizes
from inarow.data.runs import SUMMARY, GamesSummary
from inarow.data.summary import Tally
from inarow.data.text_files import Line, is_heading, parse_lines, read_lines, trimmed
from inarow.errors import InputError
from inarow.game.notation import ending_of, parse_moves
from inarow.game.positions import DRAWN, LOST, ONGOING
from inarow.game.rules import Rules

COLUMN = "moves"
SEPARATORS = ",;\t|"
Game = tuple[list[int], int]  # its moves and its result


def import_games(rules: Rules, file: Path, dataset: Path) -> GamesSummary:
    tally = Tally(rules)
    for part, games in enumerate(read_own_games(rules, file)):
        write_games(rules, games, part_file(dataset, part))
        tally.add(games)
    (dataset / SUMMARY).write_text(tally.summary().model_dump_json(indent=2))
    return tally.summary()


def read_own_games(rules: Rules, file: Path) -> Iterator[Games]:
    """A shard at a time. Each move is taught as the best, and each value is how the game ended."""
    lines = read_lines(file)
    if (cells := _moves_column(file, lines)) is None:
        lines = list(dropwhile(lambda line: is_heading(line[1]), lines))
        games = parse_lines(file, lines, lambda text: _game(rules, _whole_line(text)))
    else:
        lines, games = cells, parse_lines(file, cells, partial(_game, rules))
    if not lines:
        raise InputError(f"{file} holds no games")
    for size in shard_sizes(len(lines), rules):
        yield _as_games(rules, list(islice(games, size)))


def _moves_column(file: Path, lines: list[Line]) -> list[Line] | None:
    """If some line is the header of a table that has such a column among others."""
    for place, (_, text) in enumerate(lines):
        for separator in SEPARATORS if COLUMN in text.lower() else "":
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
            yield table[rows.line_num - 1][0], cells[column]
    except (csv.Error, ValueError) as error:
        raise InputError(f"{file}, line {table[rows.line_num - 1][0]}: {error}") from error


def _whole_line(text: str) -> str:
    words = re.split(r"[\s,;]+", trimmed(text))
    if len(words) > 1 and any(len(word) > 2 and word.isdecimal() for word in words):
        raise InputError(
            f"is all of {trimmed(text)[:40]!r} moves? Then remove the gaps. If not, add a header "
            f"that calls one column `{COLUMN}`"
        )
    return trimmed(text)


def _game(rules: Rules, text: str) -> Game:
    if re.fullmatch(r"\d[.,]\d+e\+?\d+", text.strip().lower()):
        raise InputError(f"a spreadsheet has rounded the moves to {text}: format them as text")
    if not (moves := parse_moves(rules, text)):
        raise InputError("it has no moves")
    winner = 1 if len(moves) % 2 else -1
    return moves, {LOST: winner, DRAWN: 0, ONGOING: UNFINISHED}[ending_of(rules, moves)]


def _as_games(rules: Rules, written: list[Game]) -> Games:
    games = blank_games(rules, len(written))
    for row, (moves, result) in enumerate(written):
        games.lengths[row], games.results[row], games.moves[row, : len(moves)] = (
            len(moves),
            result,
            moves,
        )
    rows, plies = np.nonzero(games.played())
    outcomes = np.where(games.results == UNFINISHED, 0, games.results)
    games.kinds[rows, plies] = Kind.BEST
    games.values[rows, plies] = VALUE_SCALE * outcomes[rows] * (1 - 2 * (plies % 2))
    games.policies[rows, plies, games.moves[rows, plies]] = POLICY_SCALE
    return games
