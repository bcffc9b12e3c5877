"""What the loop trains: the network, with its replay buffer and its fitter."""

from collections.abc import Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from inarow.data.games import Games
from inarow.data.play import play_games
from inarow.game.rules import Rules
from inarow.network.architecture import assign_values, load_weights, save_model, values_of
from inarow.network.model import STUDY_LEARNERS, Card
from inarow.players.classic import BasicPlayer
from inarow.settings.schema import TrainingSettings
from inarow.training.examples import examples_for, examples_of, replay_for
from inarow.training.fitter import Fitter
from inarow.training.networks import make_network
from inarow.training.sources import MakePlayer, searcher

VALIDATION_STRIDE = 51  # every so-manieth game is held out; odd, so that both colours are


class Learner(Protocol):
    def player(self) -> MakePlayer:
        """Makes players of the learner as it is now, each for one thread, on any machine."""
        ...

    def take_in(self, games: Games) -> None:
        """Is given each generation's games, and all of them again when a run resumes."""
        ...

    def fit(self, generation: int, last: int) -> dict[str, float]:
        """Returns figures on how it went, such as losses."""
        ...

    def save(self, card: Card, folder: Path) -> None: ...

    def start_from(self, model: Path) -> None: ...

    def state(self) -> dict[str, NDArray]:
        """All that taking in the same games again would not bring back."""
        ...

    def restore(self, state: Mapping[str, NDArray]) -> None: ...


def make_learner(rules: Rules, settings: TrainingSettings, seed: int) -> Learner:
    if settings.learner == "network":
        return NetworkLearner(rules, settings, seed)
    return import_module(STUDY_LEARNERS).LEARNERS[settings.learner](rules, settings, seed)


class NetworkLearner:
    def __init__(self, rules: Rules, settings: TrainingSettings, seed: int) -> None:
        self._rules, self._settings, self._seed = rules, settings, seed
        self._network = make_network(rules, settings, seed)
        self._fitter = Fitter(rules, self._network, settings)
        self._replay = replay_for(rules, settings)
        # Some games of any kind, so that the fit's kernels compile before any clock starts.
        games = play_games(rules, BasicPlayer(rules), None, settings, 100, self._rng(0))
        self._held_out = examples_of(rules, games, 0)
        self._fitter.validate(self._held_out)

    def player(self) -> MakePlayer:
        return partial(searcher, self._rules, self._settings, self._network.copy_to_play())

    def take_in(self, games: Games) -> None:
        held_out = np.arange(games.size) % VALIDATION_STRIDE == VALIDATION_STRIDE - 1
        self._replay.add(examples_for(self._rules, self._settings, games.take(~held_out)))
        self._held_out = examples_for(self._rules, self._settings, games.take(held_out))

    def fit(self, generation: int, last: int) -> dict[str, float]:
        if not self._replay.added:  # as when the target is the winner's moves, and nobody has won
            return {}
        losses = self._fitter.fit(self._replay, self._rng(generation), generation, last)
        if len(self._held_out.values):
            losses |= self._fitter.validate(self._held_out)
        return losses

    def save(self, card: Card, folder: Path) -> None:
        save_model(self._network.model, self._network.graph(), card, folder)

    def start_from(self, model: Path) -> None:
        load_weights(self._network.model, model)

    def state(self) -> dict[str, NDArray]:
        return values_of(self._fitter.variables)

    def restore(self, state: Mapping[str, NDArray]) -> None:
        assign_values(self._fitter.variables, state)

    def _rng(self, generation: int) -> np.random.Generator:
        # The last number sets these apart from the seeds of the shards.
        return np.random.default_rng([self._seed, generation, 1])
