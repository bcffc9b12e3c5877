"""Where a generation's games come from: played for it, or read from a stored dataset."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Protocol

import numpy as np

from inarow.data.dataset import part_file, part_files, read_games
from inarow.data.games import Games
from inarow.data.play import play_games, shard_sizes
from inarow.data.runs import cost_of, dataset_folder
from inarow.game.rules import Rules
from inarow.network.compiled import CompiledNetwork
from inarow.network.model import STUDY_PLAYOUTS, FindModel
from inarow.players.base import Player
from inarow.players.factory import make_player
from inarow.players.net import PolicyPlayer, SearchPlayer
from inarow.search.cache import new_cache
from inarow.search.puct import Evaluate, SearchSettings
from inarow.settings.schema import TrainingSettings
from inarow.support.jobs import Job

CACHE_BITS = 18  # enough for the evaluations of a few plies of a whole shard

MakePlayer = Callable[[], Player]
CopyLearner = Callable[[], MakePlayer]  # takes a copy of the learner, which not every source needs


class Source(Protocol):
    def parts(self, generation: int) -> range:
        """The numbers of that generation's shards."""
        ...

    def jobs(self, generation: int, learner: CopyLearner) -> list[Job]:
        """Each gives a shard's `Games`."""
        ...

    def warm_up(self, learner: CopyLearner) -> Games:
        """Runs the jobs' kernels once."""
        ...

    def earlier_cpu_seconds(self, generation: int) -> float:
        """What the games up to that generation cost before training began."""
        ...


def searcher(rules: Rules, settings: TrainingSettings, evaluate: Evaluate) -> Player:
    if settings.sims == 0:
        return PolicyPlayer(rules, evaluate)
    search = SearchSettings(settings.sims, settings.exploration, temperature=1.0)
    weights = settings.prior_weight, settings.mean_weight
    rounds = evaluate.rounds if isinstance(evaluate, CompiledNetwork) else None
    if settings.network == "windows":  # which costs little more than a look into a cache
        search = search._replace(selective=True)
        return SearchPlayer(rules, evaluate, search, None, *weights, rounds)
    return SearchPlayer(rules, evaluate, search, new_cache(rules, CACHE_BITS), *weights, rounds)


class PlayedGames:
    """Played by the learner, or by a teacher."""

    def __init__(
        self,
        rules: Rules,
        settings: TrainingSettings,
        seed: int,
        find: FindModel,
        **players: Player,
    ) -> None:
        """A `teacher` or an `opponent` in `players` stands for the one that the settings name."""
        self._rules, self._settings, self._seed = rules, settings, seed
        self._sizes = shard_sizes(settings.games, rules)
        self._teacher, self._opponent = (
            players.get(role) or make_player(rules, name, find) if name else None
            for role, name in (("teacher", settings.teacher), ("opponent", settings.opponent))
        )

    def parts(self, generation: int) -> range:
        return range((generation - 1) * len(self._sizes), generation * len(self._sizes))

    def jobs(self, generation: int, learner: CopyLearner) -> list[Job]:
        name, make = f"play generation {generation}", self._player(learner)
        return [
            Job(name, partial(self._play, make, size, part), portable=True)
            for part, size in zip(self.parts(generation), self._sizes, strict=True)
        ]

    def warm_up(self, learner: CopyLearner) -> Games:
        return self._play(self._player(learner), 2, 0)

    def earlier_cpu_seconds(self, generation: int) -> float:
        return 0.0

    def _player(self, learner: CopyLearner) -> MakePlayer:
        teacher = self._teacher
        return (lambda: teacher) if teacher else learner()

    def _play(self, make: MakePlayer, size: int, part: int) -> Games:
        rules, settings, player = self._rules, self._settings, make()
        if settings.playouts:
            playing_out = import_module(STUDY_PLAYOUTS).PlayoutPlayer
            player = playing_out(rules, player, settings.playouts, settings.random_moves)
        rng = np.random.default_rng([self._seed, part])
        return play_games(rules, player, self._opponent, settings, size, rng)


class StoredGames:
    """Each generation gets the next equal share of the dataset, and is charged for it."""

    def __init__(self, rules: Rules, settings: TrainingSettings, project: Path) -> None:
        self._rules, self._generations = rules, settings.generations
        self._dataset = project / dataset_folder(str(settings.stored_games))
        self._size = len(part_files(self._dataset))
        self._cpu_seconds = cost_of(settings.stored_games, project)

    def parts(self, generation: int) -> range:
        return range(self._read_by(generation - 1), self._read_by(generation))

    def jobs(self, generation: int, learner: CopyLearner) -> list[Job]:
        name = f"read generation {generation}"
        return [Job(name, partial(self._read, part)) for part in self.parts(generation)]

    def warm_up(self, learner: CopyLearner) -> Games:
        return self._read(0)

    def earlier_cpu_seconds(self, generation: int) -> float:
        return self._cpu_seconds * self._read_by(generation) / self._size

    def _read(self, part: int) -> Games:
        return read_games(self._rules, part_file(self._dataset, part))

    def _read_by(self, generation: int) -> int:
        """A training that goes by the clock can outlast its `generations`."""
        return min(self._size, -(-generation * self._size // self._generations))
