"""The network in training: what it has seen, how it learns from that, and how it plays."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inarow.data.games import Games
from inarow.data.play import play_games
from inarow.game.rules import Rules
from inarow.network.architecture import build_network
from inarow.network.export import load_weights, quick_network, save_model
from inarow.network.model import Card
from inarow.players.base import Player
from inarow.players.simple import BasicPlayer
from inarow.settings.training import Recipe
from inarow.training.fit import Fitter
from inarow.training.replay import Replay
from inarow.training.sources import searcher
from inarow.training.targets import examples_of

VALIDATION_STRIDE = 51  # every so-manieth game is held out; odd, so that both colours are
SAMPLE_SIZE = 1000


class Learner:
    def __init__(self, rules: Rules, recipe: Recipe, seed: int) -> None:
        self._rules, self._recipe, self._seed = rules, recipe, seed
        self._network = build_network(rules, recipe.layers, seed)
        self._fitter = Fitter(rules, self._network, recipe)
        self._replay = Replay(rules, recipe.memory, recipe.window)
        # Typical positions, on which the quick network's 8-bit ranges are measured.
        games = play_games(rules, BasicPlayer(rules), None, recipe, 100, self._rng(0))
        self._held_out = examples_of(rules, games, 0)
        self._sample = self._held_out.positions[:SAMPLE_SIZE]
        self._fitter.validate(self._held_out)  # compiles its kernels before any clock starts

    def player(self) -> Callable[[], Player]:
        """Makes players of the network as it is now, each for one thread, on any machine."""
        network = quick_network(self._rules, self._network, self._sample)
        return partial(searcher, self._rules, self._recipe, network.evaluate)

    def take_in(self, games: Games) -> None:
        held_out = np.arange(games.size) % VALIDATION_STRIDE == VALIDATION_STRIDE - 1
        self._replay.add(examples_of(self._rules, games.take(~held_out), self._recipe.hindsight))
        self._held_out = examples_of(self._rules, games.take(held_out), self._recipe.hindsight)

    def fit(self, generation: int, last: int) -> dict[str, float]:
        """Returns the losses."""
        rng = self._rng(generation)
        self._sample = self._replay.sample(SAMPLE_SIZE, rng).positions
        losses = self._fitter.fit(self._replay, rng, generation, last)
        if len(self._held_out.values):
            losses |= self._fitter.validate(self._held_out)
        return losses

    def save(self, card: Card, folder: Path) -> None:
        save_model(self._rules, self._network, card, folder)

    def start_from(self, model: Path) -> None:
        load_weights(self._network, model)

    def state(self) -> dict[str, NDArray]:
        """All that taking in the same games again would not bring back."""
        variables = enumerate(self._fitter.variables)
        return {"sample": self._sample, **{f"variable_{i}": v.numpy() for i, v in variables}}

    def restore(self, state: Mapping[str, NDArray]) -> None:
        self._sample = state["sample"]
        for i, variable in enumerate(self._fitter.variables):
            variable.assign(state[f"variable_{i}"])

    def _rng(self, generation: int) -> np.random.Generator:
        # The last number sets these apart from the seeds of the shards.
        return np.random.default_rng([self._seed, generation, 1])
