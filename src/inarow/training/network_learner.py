"""The network in training: what it has seen, how it learns from that, and how it plays."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inarow.data.games import Games
from inarow.data.play import play_games
from inarow.game.rules import Rules
from inarow.network.export import assign_values, load_weights, save_model, values_of
from inarow.network.model import Card
from inarow.players.simple import BasicPlayer
from inarow.settings.schema import TrainingSettings
from inarow.training.examples import examples_for, examples_of, replay_for
from inarow.training.fit import Fitter
from inarow.training.networks import make_network
from inarow.training.sources import MakePlayer, searcher

VALIDATION_STRIDE = 51  # every so-manieth game is held out; odd, so that both colours are
SAMPLE_SIZE = 1000


class NetworkLearner:
    def __init__(self, rules: Rules, settings: TrainingSettings, seed: int) -> None:
        self._rules, self._settings, self._seed = rules, settings, seed
        self._network = make_network(rules, settings, seed)
        self._fitter = Fitter(rules, self._network, settings)
        self._replay = replay_for(rules, settings)
        # Typical positions, on which the quick network's 8-bit ranges are measured.
        games = play_games(rules, BasicPlayer(rules), None, settings, 100, self._rng(0))
        self._held_out = examples_of(rules, games, 0)
        self._sample = self._held_out.positions[:SAMPLE_SIZE]
        self._fitter.validate(self._held_out)  # compiles its kernels before any clock starts

    def player(self) -> MakePlayer:
        evaluate = self._network.copy_to_play(self._sample)
        return partial(searcher, self._rules, self._settings, evaluate)

    def take_in(self, games: Games) -> None:
        held_out = np.arange(games.size) % VALIDATION_STRIDE == VALIDATION_STRIDE - 1
        self._replay.add(examples_for(self._rules, self._settings, games.take(~held_out)))
        self._held_out = examples_for(self._rules, self._settings, games.take(held_out))

    def fit(self, generation: int, last: int) -> dict[str, float]:
        if not self._replay.added:  # as when the target is the winner's moves, and nobody has won
            return {}
        rng = self._rng(generation)
        self._sample = self._replay.sample(SAMPLE_SIZE, rng).positions
        losses = self._fitter.fit(self._replay, rng, generation, last)
        if len(self._held_out.values):
            losses |= self._fitter.validate(self._held_out)
        return losses

    def save(self, card: Card, folder: Path) -> None:
        save_model(self._network.model, self._network.graph(), card, folder)

    def start_from(self, model: Path) -> None:
        load_weights(self._network.model, model)

    def state(self) -> dict[str, NDArray]:
        return {"sample": self._sample, **values_of(self._fitter.variables)}

    def restore(self, state: Mapping[str, NDArray]) -> None:
        self._sample = state["sample"]
        assign_values(self._fitter.variables, state)

    def _rng(self, generation: int) -> np.random.Generator:
        # The last number sets these apart from the seeds of the shards.
        return np.random.default_rng([self._seed, generation, 1])
