"""A table in training: it counts how games ended, and plays by a tree search that reads it."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inarow.data.games import Games, replay
from inarow.game.rules import Rules
from inarow.network.model import TABLE, Card, read_checked, write_card
from inarow.network.table import PATTERN_TABLE, pack, unpack
from inarow.players.mcts import MctsPlayer
from inarow.search.outcomes import Counts, keys_of, no_counts, summed, table_of
from inarow.settings.schema import TrainingSettings
from inarow.support.tables import join_rows
from inarow.training.examples import outcomes_of
from inarow.training.sources import MakePlayer


class TableLearner:
    def __init__(self, rules: Rules, settings: TrainingSettings, seed: int) -> None:
        self._rules, self._settings = rules, settings
        self._parts: list[Counts] = []  # one for each generation that still counts
        self._generations = 0
        self._use(no_counts())

    def player(self) -> MakePlayer:
        return partial(MctsPlayer, self._rules, self._settings.sims, self._table)

    def take_in(self, games: Games) -> None:
        counted = games.after_the_opening()
        keys = keys_of(self._rules, self._table, replay(self._rules, games)[:, :-1][counted])
        self._add(Counts(keys, np.eye(3, dtype=np.int64)[outcomes_of(games)[counted] + 1]))

    def fit(self, generation: int, last: int) -> dict[str, float]:
        """Counting was all there is to do."""
        return {"table/entries": len(self._counts.keys)}

    def save(self, card: Card, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / TABLE).write_bytes(pack(self._counts))
        write_card(card, folder, [TABLE])

    def start_from(self, model: Path) -> None:
        self._add(unpack(read_checked(model, TABLE)))

    def state(self) -> dict[str, NDArray]:
        return {}

    def restore(self, state: Mapping[str, NDArray]) -> None:
        pass

    def _add(self, counts: Counts) -> None:
        self._generations += 1
        newest = max(1, round(self._settings.window * self._generations))
        parts = [*self._parts, summed(counts)][-newest:]
        while len(parts) > 1 and sum(len(part.keys) for part in parts) > self._settings.memory:
            del parts[0]
        self._parts = parts
        self._use(summed(join_rows(parts)))

    def _use(self, counts: Counts) -> None:
        self._counts = counts
        self._table = table_of(self._rules, self._settings.learner == PATTERN_TABLE, counts)
