"""Games on disk: a folder of Parquet files with a row per game, and a summary of them.

docs/formats.md has the schema.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from inarow.data.games import UNFINISHED, Games, blank_games, check_games, replay
from inarow.data.runs import SUMMARY, GamesSummary
from inarow.game.positions import symmetric_keys
from inarow.game.rules import Rules, name_of
from inarow.support.errors import InputError

FORMAT = 1
PER_PLY = ("moves", "kinds", "values", "policies")


def part_file(dataset: Path, number: int) -> Path:
    return dataset / f"part-{number:05d}.parquet"


def part_files(dataset: Path) -> list[Path]:
    """Of a finished dataset, whose summary tells if one is missing."""
    files = sorted(dataset.glob("part-*.parquet"))
    if (dataset / SUMMARY).exists():
        expected = GamesSummary.model_validate_json((dataset / SUMMARY).read_bytes()).games
        if (found := sum(map(_games_in, files))) != expected:
            raise InputError(f"{dataset} is truncated or altered: {found:,} of {expected:,} games")
    return files


def write_games(rules: Rules, games: Games, file: Path) -> None:
    check_games(rules, games)
    played = games.played()
    offsets = np.concatenate([[0], games.lengths.cumsum()]).astype(np.int32)
    columns = {"result": pa.array(games.results, mask=games.results == UNFINISHED)}
    for name in PER_PLY:
        entries = getattr(games, name)[played]
        width = rules.moves if entries.ndim > 1 else 1
        columns[name] = pa.ListArray.from_arrays(offsets * width, entries.ravel())
    file.parent.mkdir(parents=True, exist_ok=True)
    table = pa.table(columns, metadata=_metadata(rules))
    pq.write_table(table, file, compression="zstd", write_page_checksum=True)


def read_games(rules: Rules, file: Path) -> Games:
    with _reading(file):
        table = pq.ParquetFile(file, page_checksum_verification=True).read(use_threads=False)
        if table.schema.metadata != _metadata(rules):
            raise ValueError(f"it does not hold {name_of(rules)} games in format {FORMAT}")
        games = blank_games(rules, len(table))
        games.results[:] = table["result"].fill_null(UNFINISHED).to_numpy()
        games.lengths[:] = table["moves"].combine_chunks().value_lengths().to_numpy()
        played = games.played()
        for name in PER_PLY:
            field, entries = getattr(games, name), table[name].combine_chunks().flatten()
            field[played] = entries.to_numpy().reshape(-1, *field.shape[2:])
        check_games(rules, games)
    return games


def read_dataset(rules: Rules, dataset: Path) -> Iterator[Games]:
    """A part at a time, so that memory does not grow with the dataset."""
    return (read_games(rules, file) for file in part_files(dataset))


def game_in(file: Path) -> str:
    with _reading(file):
        return (pq.read_schema(file).metadata or {})[b"game"].decode()


def _games_in(file: Path) -> int:
    with _reading(file):
        return pq.read_metadata(file).num_rows


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, pa.ArrowException) as error:
        raise InputError(f"cannot read the games in {file}: {error}") from error


def _metadata(rules: Rules) -> dict[bytes, bytes]:
    return {b"inarow_format": str(FORMAT).encode(), b"game": name_of(rules).encode()}


MOST_KEYS = 1_000_000


def position_keys(rules: Rules, games: Games) -> NDArray[np.int64]:
    """The key of each position in which a move was made."""
    return symmetric_keys(rules, replay(rules, games)[:, :-1][games.played()])


class Tally:
    """Distinct positions are exact up to `MOST_KEYS`, and within about 0.3% beyond."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._lengths = np.zeros(rules.cells + 1, np.int64)
        self._results = dict.fromkeys((1, -1, 0, UNFINISHED), 0)
        # Only keys that are multiples of the stride are kept, which bounds the memory.
        self._keys, self._stride = np.empty(0, np.int64), 1

    def add(self, games: Games) -> dict[str, float]:
        """Returns figures on these games alone, which show whether they are still varied."""
        self._lengths += np.bincount(games.lengths, minlength=len(self._lengths))
        for result in self._results:
            self._results[result] += int((games.results == result).sum())
        keys = _distinct(position_keys(self._rules, games))
        self._keys = _distinct(np.concatenate([self._keys, keys[keys % self._stride == 0]]))
        while len(self._keys) > MOST_KEYS:
            self._stride *= 2
            self._keys = self._keys[self._keys % self._stride == 0]
        return {
            "games/mean_length": float(games.lengths.mean()),
            "games/distinct_positions_share": len(keys) / int(games.lengths.sum()),
            "games/unfinished_share": float((games.results == UNFINISHED).mean()),
        }

    def summary(self) -> GamesSummary:
        games = int(self._lengths.sum())
        positions = int(self._lengths @ np.arange(len(self._lengths)))
        return GamesSummary(
            games=games,
            first_wins=self._results[1],
            second_wins=self._results[-1],
            draws=self._results[0],
            unfinished=self._results[UNFINISHED],
            mean_length=positions / max(games, 1),
            lengths=self._lengths.tolist(),
            positions=positions,
            distinct_positions=len(self._keys) * self._stride,
        )


def _distinct(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """Many times faster than `np.unique`, which hashes."""
    keys = np.sort(keys)
    return keys[np.append(True, keys[1:] != keys[:-1])]
