"""The one training loop: get games, fit the learner to them, repeat.

A generation is fitted while the next one's games are played, by the learner as it stood before the
fit. That keeps every core busy, and the result does not depend on how many there are.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path

from inarow.data.dataset import Tally
from inarow.data.games import Games
from inarow.game.rules import Rules, name_of
from inarow.network import features
from inarow.network.find import FindModel
from inarow.network.model import Card, Parent, read_card
from inarow.settings.schema import TrainingSettings
from inarow.support.errors import InputError
from inarow.support.jobs import Job, Runner
from inarow.support.tables import join_rows
from inarow.training.examples import win_shares
from inarow.training.learner import LEARNERS, Learner
from inarow.training.sources import PlayedGames, Source


class Training:
    """Lives in memory. recording.py keeps it on disk."""

    def __init__(
        self,
        rules: Rules,
        training: TrainingSettings,
        method: str,
        seed: int,
        find: FindModel,
        stored: Source | None = None,
    ) -> None:
        """`stored` has the games of a method with a `dataset`."""
        self._parent, source = None, stored or PlayedGames(rules, training, seed, find)
        parent = find(rules, training.init_from) if training.init_from else None
        if parent:
            training = _continuing(training, read_card(parent))
            self._parent = Parent(source=str(training.init_from), sha256=read_card(parent).sha256)
        self.rules, self.settings, self.source = rules, training, source
        self._method, self._seed, self._games_hash = method, seed, hashlib.sha256()
        self.learner, self.tally = self._new_learner(), Tally(rules)
        if parent:
            self.learner.start_from(parent)
        self.generation = 0  # the newest that is fitted
        self.last = training.generations  # may move, down to the generation after `generation`
        self.waiting: list[Games] = []  # the next generation's shards
        # Compiles the kernels before any clock starts, or the first method would pay for it.
        Tally(rules).add(source.warm_up(self.learner.player))

    def start(self, runner: Runner) -> None:
        self.waiting = list(runner(self.source.jobs(1, self.learner.player)))

    def step(self, runner: Runner, before_fit: Callable[[], object] = tuple) -> dict[str, float]:
        """Fits the next generation, and returns its figures."""
        number = self.generation + 1

        def learn() -> dict[str, float]:
            before_fit()
            return self.take_in(self.waiting) | self.learner.fit(number, self.last)

        jobs = [Job(f"fit generation {number}", learn, repeatable=False)]
        if number < self.last:
            jobs += self.source.jobs(number + 1, self.learner.player)
        metrics, *self.waiting = runner(jobs)
        self.generation = number
        return metrics

    def take_in(self, shards: Sequence[Games]) -> dict[str, float]:
        if not shards:  # a stored dataset can have fewer parts than there are generations
            return {}
        games = join_rows(shards)
        for field in games:
            self._games_hash.update(field.tobytes())
        self.learner.take_in(games)
        return self.tally.add(games) | win_shares(games)

    def save(self, folder: Path) -> None:
        self.learner.save(self._card(self._parent), folder)

    def save_untrained(self, folder: Path) -> None:
        """The control, whose weights are random even if there is a parent. Call it first."""
        fresh = self._new_learner() if self._parent else self.learner
        fresh.save(self._card(None), folder)

    def _new_learner(self) -> Learner:
        return LEARNERS[self.settings.learner](self.rules, self.settings, self._seed)

    def _card(self, parent: Parent | None) -> Card:
        return Card(
            game=name_of(self.rules),
            features=features.VERSION,
            method=self._method,
            seed=self._seed,
            generation=self.generation,
            games=self.tally.summary().games,
            games_sha256=self._games_hash.hexdigest(),
            parent=parent,
            settings=self.settings.model_dump(),
        )


def _continuing(training: TrainingSettings, parent: Card) -> TrainingSettings:
    # The architecture is never taken from the card, or a downloaded model could name code to run.
    for key in ("learner", "architecture"):
        theirs = parent.settings.get(key, TrainingSettings.model_fields[key].default)
        if theirs != getattr(training, key):
            raise InputError(
                f"to start from {training.init_from}, set {key} to {json.dumps(theirs)}"
            )
    return training.model_copy(update={"layers": parent.settings["layers"]})
