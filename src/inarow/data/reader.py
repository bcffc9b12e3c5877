"""The user's own games, from a text or CSV file of move strings to a dataset."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from inarow.data.dataset import Tally, part_file, write_games
from inarow.data.file_formats import COLUMN, read_body
from inarow.data.games import POLICY_SCALE, UNFINISHED, VALUE_SCALE, Games, Kind, blank_games
from inarow.data.play import shard_sizes
from inarow.data.runs import SUMMARY, GamesSummary
from inarow.game.notation import ending_of, parse_moves
from inarow.game.positions import DRAWN, LOST, ONGOING
from inarow.game.rules import Rules
from inarow.support.errors import InputError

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
    body = read_body(file, "games")
    games = body.parse(lambda text: _game(rules, text if body.is_a_column else _only_moves(text)))
    for size in shard_sizes(len(body.lines), rules):
        yield _as_games(rules, list(islice(games, size)))


def _only_moves(text: str) -> str:
    words = re.split(r"[\s,;]+", text)
    if len(words) > 1 and any(len(word) > 2 and word.isdecimal() for word in words):
        raise InputError(
            f"is all of {text[:40]!r} moves? Then remove the gaps. If not, add a header that "
            f"calls one column `{COLUMN}`"
        )
    return text


def _game(rules: Rules, text: str) -> Game:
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
