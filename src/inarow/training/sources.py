"""Where a generation's games come from: played for it, or read from a stored dataset."""

import json
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np

from inarow.data.dataset import part_file, part_files, read_games, write_games
from inarow.data.games import Games
from inarow.data.play import play_games, shard_sizes
from inarow.data.runs import MINIMAX_CPU_TIME, MINIMAX_GAMES, Run
from inarow.game.rules import Rules
from inarow.jobs import Job
from inarow.network.find import FindModel
from inarow.network.inference import QuickNetwork
from inarow.players.base import Player
from inarow.players.factory import make_player
from inarow.players.net import SearchPlayer
from inarow.search.guided import Search, new_memory
from inarow.settings.training import Recipe

MEMORY_BITS = 19  # enough for the evaluations of a few plies of a whole shard


class Source(Protocol):
    def jobs(self, generation: int, network: QuickNetwork) -> list[Job]:
        """Each gives some of that generation's `Games`."""
        ...

    def warm_up(self, network: QuickNetwork) -> None:
        """Runs the jobs' kernels once."""
        ...

    def earlier_cpu_seconds(self, generation: int) -> float:
        """What the games up to that generation cost before training began."""
        ...


def source_of(rules: Rules, recipe: Recipe, run: Run, find: FindModel) -> Source:
    if recipe.dataset:
        return StoredGames(rules, recipe, run.project)
    return PlayedGames(rules, recipe, run, find)


class PlayedGames:
    """Played by the network with search, or by a teacher, and kept as a dataset."""

    def __init__(self, rules: Rules, recipe: Recipe, run: Run, find: FindModel) -> None:
        self._rules, self._recipe, self._seed, self._dataset = rules, recipe, run.seed, run.games
        self._teacher = make_player(rules, recipe.teacher, find) if recipe.teacher else None
        self._opponent = make_player(rules, recipe.opponent, find) if recipe.opponent else None

    def jobs(self, generation: int, network: QuickNetwork) -> list[Job]:
        sizes = shard_sizes(self._recipe.games)
        first = (generation - 1) * len(sizes)
        return [
            Job(f"play generation {generation}", partial(self._play, network, size, first + shard))
            for shard, size in enumerate(sizes)
        ]

    def warm_up(self, network: QuickNetwork) -> None:
        self._play(network, 2, 0)  # the first shard overwrites these games

    def earlier_cpu_seconds(self, generation: int) -> float:
        return 0.0

    def _play(self, network: QuickNetwork, size: int, part: int) -> Games:
        player = self._teacher or self._searcher(network)
        rng = np.random.default_rng([self._seed, part])
        games = play_games(self._rules, player, self._opponent, self._recipe, size, rng)
        write_games(self._rules, games, part_file(self._dataset, part))
        return games

    def _searcher(self, network: QuickNetwork) -> Player:
        recipe = self._recipe
        search = Search(recipe.sims, recipe.exploration, temperature=1.0)
        memory = new_memory(self._rules, MEMORY_BITS)
        weights = recipe.prior_weight, recipe.mean_weight
        return SearchPlayer(self._rules, network.evaluate, search, memory, *weights)


class StoredGames:
    """Each generation gets the next equal share of the dataset, and is charged for it."""

    def __init__(self, rules: Rules, recipe: Recipe, project: Path) -> None:
        self._rules, self._generations = rules, recipe.generations
        self._files = part_files(project / MINIMAX_GAMES)
        self._cpu_seconds = json.loads((project / MINIMAX_CPU_TIME).read_bytes())["cpu_seconds"]

    def jobs(self, generation: int, network: QuickNetwork) -> list[Job]:
        files = self._files[self._read_by(generation - 1) : self._read_by(generation)]
        name = f"read generation {generation}"
        return [Job(name, partial(read_games, self._rules, file)) for file in files]

    def warm_up(self, network: QuickNetwork) -> None:
        read_games(self._rules, self._files[0])

    def earlier_cpu_seconds(self, generation: int) -> float:
        return self._cpu_seconds * self._read_by(generation) / len(self._files)

    def _read_by(self, generation: int) -> int:
        return -(-generation * len(self._files) // self._generations)
