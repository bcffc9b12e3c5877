"""The dataset of games that minimax plays against itself."""

import json
import time
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np

from inarow.data.dataset import Tally, part_file, read_games, write_games
from inarow.data.games import Games, check_games
from inarow.data.play import GAMES_PER_SHARD, play_games, shard_sizes
from inarow.data.runs import SUMMARY, GamesSummary, cost_file, dataset_folder
from inarow.game.rules import Rules, name_of
from inarow.players.classic import MinimaxPlayer
from inarow.settings.schema import (
    LEAST_GAMES,
    MINIMAX,
    MOST_MINIMAX_GAMES,
    ExplorationSettings,
    MinimaxGames,
)
from inarow.support.errors import InputError
from inarow.support.files import drafting, write_whole
from inarow.support.jobs import Job, Runner

BUDGET_SHARE = 0.5  # of a method's `cpu_seconds` goes to minimax's games, and the rest to fitting
SAMPLE_SHARE = 0.03  # of those seconds, at least, to find how many games they buy


def play_minimax_games(
    rules: Rules,
    settings: MinimaxGames,
    folder: Path,
    runner: Runner,
    dataset: str = MINIMAX,
    cpu_seconds: float | None = None,
) -> GamesSummary:
    """Writes the dataset and its CPU time below `folder`, going on from the shards there.

    A method's budget of `cpu_seconds` decides the number of games, in place of the settings.
    """
    note = folder / f"{dataset}.json"
    asked = [name_of(rules), settings.model_dump(), cpu_seconds]
    if not note.exists():
        count = _games_in(rules, settings, BUDGET_SHARE * cpu_seconds) if cpu_seconds else None
        write_whole(note, json.dumps([asked, count or settings.games]).encode())
    earlier, count = json.loads(note.read_bytes())
    if earlier != asked:
        raise InputError(
            f"{folder} holds minimax's games with other settings: choose another folder"
        )
    sizes, tally = dict(enumerate(shard_sizes(count, rules))), Tally(rules)
    shards = MinimaxShards(rules, settings, folder, dataset)
    for games in shards.games(sizes, runner):
        tally.add(games)
    cost = {"format": 1, "cpu_seconds": shards.cpu_seconds(range(len(sizes)))}
    write_whole(folder / str(cost_file(dataset)), json.dumps(cost).encode())
    summary, home = tally.summary(), folder / dataset_folder(dataset)
    write_whole(home / SUMMARY, summary.model_dump_json(indent=2).encode())
    return summary


def _games_in(rules: Rules, settings: MinimaxGames, seconds: float) -> int:
    size, largest = 2, 4 * shard_sizes(GAMES_PER_SHARD, rules)[0]
    while (cost := _play(rules, settings, size, 0)[1]) < SAMPLE_SHARE * seconds:
        if size == largest:
            break
        size = min(2 * size, largest)
    if (games := round(size * seconds / cost)) < 0.6 * LEAST_GAMES:  # and leave no time to fit
        raise InputError(
            f"{LEAST_GAMES} games of minimax at depth {settings.depth} take about "
            f"{LEAST_GAMES * cost / size:,.0f} CPU seconds: raise cpu_seconds, or lower the depth"
        )
    return min(max(games, LEAST_GAMES), MOST_MINIMAX_GAMES)


def _play(rules: Rules, settings: MinimaxGames, size: int, part: int) -> tuple[Games, float]:
    warm_up(rules)
    start, rng = time.thread_time(), np.random.default_rng([settings.seed, part])
    games = play_games(rules, MinimaxPlayer(rules, settings.depth), None, settings, size, rng)
    return games, time.thread_time() - start


class MinimaxShards:
    """Plays each shard once, and keeps it below a folder with the CPU time that it took."""

    def __init__(
        self, rules: Rules, settings: MinimaxGames, folder: Path, dataset: str = MINIMAX
    ) -> None:
        self._rules, self._play = rules, partial(_play, rules, settings)
        self._games, self._costs = folder / dataset_folder(dataset), folder / "seconds" / dataset

    def games(self, sizes: dict[int, int], runner: Runner) -> Iterator[Games]:
        """The shards with these numbers and sizes, in order."""
        missing = {part: size for part, size in sizes.items() if not self._cost_file(part).exists()}
        played = runner(
            [
                Job(f"play shard {part}", partial(self._play, size, part), portable=True)
                for part, size in missing.items()
            ]
        )
        for part in sizes:
            if part in missing:
                games, cpu_seconds = next(played)
                with drafting(part_file(self._games, part)) as draft:
                    write_games(self._rules, games, draft)
                write_whole(self._cost_file(part), str(cpu_seconds).encode())
                yield games
            else:
                yield read_games(self._rules, part_file(self._games, part))

    def cpu_seconds(self, parts: range) -> float:
        return sum(float(self._cost_file(part).read_bytes()) for part in parts)

    def _cost_file(self, part: int) -> Path:
        return self._costs / str(part)


@cache
def warm_up(rules: Rules) -> Games:
    """Has the kernels compiled, which the games' CPU time should not include."""
    games = play_games(
        rules, MinimaxPlayer(rules, 1), None, ExplorationSettings(), 2, np.random.default_rng(0)
    )
    check_games(rules, games)
    Tally(rules).add(games)
    return games
