"""The dataset of games that minimax plays against itself."""

from functools import partial
from pathlib import Path

import numpy as np

from inarow.data.checks import check_games
from inarow.data.dataset import part_file, write_games
from inarow.data.games import Games
from inarow.data.play import play_games, shard_sizes
from inarow.data.summary import Tally
from inarow.game.rules import Rules
from inarow.jobs import Job
from inarow.players.minimax import MinimaxPlayer
from inarow.settings.training import MinimaxGames, Variety


def minimax_jobs(rules: Rules, settings: MinimaxGames, dataset: Path) -> list[Job]:
    """Each writes a part of the dataset, and gives its `Games`."""
    return [
        Job(f"play shard {part}", partial(_play, rules, settings, size, part, dataset))
        for part, size in enumerate(shard_sizes(settings.games))
    ]


def warm_up(rules: Rules) -> None:
    """Has the kernels compiled, which the games' CPU time should not include."""
    games = play_games(rules, MinimaxPlayer(rules, 1), None, Variety(), 2, np.random.default_rng(0))
    check_games(rules, games)
    Tally(rules).add(games)


def _play(rules: Rules, settings: MinimaxGames, size: int, part: int, dataset: Path) -> Games:
    rng = np.random.default_rng([settings.seed, part])
    games = play_games(rules, MinimaxPlayer(rules, settings.depth), None, settings, size, rng)
    write_games(rules, games, part_file(dataset, part))
    return games
