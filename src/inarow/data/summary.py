"""Counting outcomes, lengths and distinct positions over any number of games."""

import numpy as np
from numpy.typing import NDArray

from inarow.data.games import UNFINISHED, Games, replay
from inarow.data.runs import GamesSummary
from inarow.game.positions import symmetric_keys
from inarow.game.rules import Rules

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
