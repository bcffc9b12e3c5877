"""The one training loop: get games, fit the network to them, repeat.

A generation is fitted while the next one's games are played, by the network as it stood before the
fit. That keeps every core busy, and the result does not depend on how many there are.
"""

import hashlib
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from inarow.data.games import Games
from inarow.data.play import play_games
from inarow.data.runs import MINIMAX_GAMES, Generation, History, Run
from inarow.data.summary import Tally
from inarow.game.rules import Rules, name_of
from inarow.jobs import Job, Runner
from inarow.network import features
from inarow.network.architecture import build_network
from inarow.network.export import load_weights, quick_network, save_model
from inarow.network.find import FindModel, find_model
from inarow.network.inference import QuickNetwork
from inarow.network.model import Card, Parent, read_card
from inarow.players.simple import BasicPlayer
from inarow.settings.training import Recipe
from inarow.tables import join_rows
from inarow.training.fit import Fitter
from inarow.training.replay import Replay
from inarow.training.sources import source_of
from inarow.training.targets import examples_of

VALIDATION_STRIDE = 51  # every so-manieth game is held out; odd, so that both colours are
SAMPLE_SIZE = 1000


class Training:
    def __init__(
        self, rules: Rules, recipe: Recipe, run: Run, find: FindModel = find_model
    ) -> None:
        parent = find(rules, recipe.init_from) if recipe.init_from else None
        if parent:
            recipe = recipe.model_copy(update={"layers": read_card(parent).settings["layers"]})
        self._rules, self.recipe, self._run = rules, recipe, run
        self._source = source_of(rules, recipe, run, find)
        self._network = build_network(rules, recipe.layers, run.seed)
        self._tally, self._games_hash = Tally(rules), hashlib.sha256()
        self._parent: Parent | None = None
        self._save(0, run.untrained_model)
        if parent:
            load_weights(self._network, parent)
            self._parent = Parent(source=str(recipe.init_from), sha256=read_card(parent).sha256)
        self._fitter = Fitter(rules, self._network, recipe)
        self._replay = Replay(rules, recipe.memory, recipe.window)
        self._rng = np.random.default_rng(run.seed)
        self._history = History(
            method=run.method,
            summary=self._tally.summary(),
            seed=run.seed,
            dataset=MINIMAX_GAMES if recipe.dataset else None,
            generations=[],
        )
        self._warm_up()

    def generations(self, runner: Runner) -> Iterator[Generation]:
        """Trains, and yields each generation once it is on disk."""
        self._started = time.process_time(), time.perf_counter()
        yield self._record(0, {})
        shards = list(runner(self._source.jobs(1, self._quick())))
        for number in range(1, self.recipe.generations + 1):
            jobs = [Job(f"fit generation {number}", partial(self._learn, shards), repeatable=False)]
            if number < self.recipe.generations:
                jobs += self._source.jobs(number + 1, self._quick())
            metrics, *shards = runner(jobs)
            yield self._record(number, metrics)

    def _warm_up(self) -> None:
        """Has the kernels compiled before the clock starts, or the first method would pay."""
        rules = self._rules
        games = play_games(rules, BasicPlayer(rules), None, self.recipe, 100, self._rng)
        Tally(rules).add(games)
        examples = examples_of(rules, games, 0)
        self._sample = examples.positions[:SAMPLE_SIZE]
        self._fitter.validate(examples)
        self._source.warm_up(self._quick())

    def _quick(self) -> QuickNetwork:
        return quick_network(self._rules, self._network, self._sample)

    def _learn(self, shards: Sequence[Games]) -> dict[str, float]:
        metrics = self._take_in(join_rows(shards)) if shards else {}
        return metrics | self._fitter.fit(self._replay, self._rng) | self._validate()

    def _take_in(self, games: Games) -> dict[str, float]:
        for field in games:
            self._games_hash.update(field.tobytes())
        held_out = np.arange(games.size) % VALIDATION_STRIDE == VALIDATION_STRIDE - 1
        self._replay.add(examples_of(self._rules, games.take(~held_out), self.recipe.hindsight))
        self._held_out = examples_of(self._rules, games.take(held_out), self.recipe.hindsight)
        self._sample = self._replay.sample(SAMPLE_SIZE, self._rng).positions
        return self._tally.add(games)

    def _validate(self) -> dict[str, float]:
        return self._fitter.validate(self._held_out) if len(self._held_out.values) else {}

    def _record(self, number: int, metrics: dict[str, float]) -> Generation:
        summary, last = self._tally.summary(), self.recipe.generations
        cpu_seconds = time.process_time() - self._started[0]
        generation = Generation(
            number=number,
            games=summary.games,
            cpu_seconds=cpu_seconds + self._source.earlier_cpu_seconds(number),
            wall_seconds=time.perf_counter() - self._started[1],
            metrics=metrics,
            has_checkpoint=number in checkpoint_generations(last),
        )
        if generation.has_checkpoint:
            self._save(number, self._run.checkpoint(number))
        self._history.generations.append(generation)
        self._history.summary = summary
        self._run.history_file.write_text(self._history.model_dump_json(indent=1))
        return generation

    def _save(self, number: int, folder: Path) -> None:
        card = Card(
            game=name_of(self._rules),
            features=features.VERSION,
            method=self._run.method,
            seed=self._run.seed,
            generation=number,
            games=self._tally.summary().games,
            games_sha256=self._games_hash.hexdigest(),
            parent=self._parent,
            settings=self.recipe.model_dump(mode="json"),
        )
        save_model(self._rules, self._network, card, folder)


def checkpoint_generations(last: int) -> set[int]:
    """Dense at the start, where strength climbs, and at the end, where methods are compared."""
    return {round(share * last) for share in (0, 0.05, 0.12, 0.25, 0.5, 0.75, 0.9, 1)}
