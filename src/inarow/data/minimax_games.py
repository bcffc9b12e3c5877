"""The dataset of games that minimax plays against itself."""

import json
import time
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np

from inarow.data.dataset import Tally, part_file, read_games, write_games
from inarow.data.games import Games, check_games
from inarow.data.play import play_games, shard_sizes
from inarow.data.runs import MINIMAX_CPU_TIME, MINIMAX_GAMES, SUMMARY, GamesSummary
from inarow.game.rules import Rules, name_of
from inarow.players.classic import MinimaxPlayer
from inarow.settings.schema import ExplorationSettings, MinimaxGames
from inarow.support.errors import InputError
from inarow.support.files import drafting, write_whole
from inarow.support.jobs import Job, Runner


def play_minimax_games(
    rules: Rules, settings: MinimaxGames, folder: Path, runner: Runner
) -> GamesSummary:
    """Writes the dataset and its CPU time below `folder`, going on from the shards there."""
    sizes, tally = dict(enumerate(shard_sizes(settings.games, rules))), Tally(rules)
    shards, note = MinimaxShards(rules, settings, folder), folder / "minimax_settings.json"
    asked = json.dumps([name_of(rules), settings.model_dump()]).encode()
    if note.exists() and note.read_bytes() != asked:
        raise InputError(
            f"{folder} holds minimax's games with other settings: choose another folder"
        )
    write_whole(note, asked)
    for games in shards.games(sizes, runner):
        tally.add(games)
    cost = {"format": 1, "cpu_seconds": shards.cpu_seconds(range(len(sizes)))}
    write_whole(folder / MINIMAX_CPU_TIME, json.dumps(cost).encode())
    summary = tally.summary()
    write_whole(folder / MINIMAX_GAMES / SUMMARY, summary.model_dump_json(indent=2).encode())
    return summary


class MinimaxShards:
    """Plays each shard once, and keeps it below a folder with the CPU time that it took."""

    def __init__(self, rules: Rules, settings: MinimaxGames, folder: Path) -> None:
        self._rules, self._settings, self._folder = rules, settings, folder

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
                with drafting(part_file(self._folder / MINIMAX_GAMES, part)) as draft:
                    write_games(self._rules, games, draft)
                write_whole(self._cost_file(part), str(cpu_seconds).encode())
                yield games
            else:
                yield read_games(self._rules, part_file(self._folder / MINIMAX_GAMES, part))

    def cpu_seconds(self, parts: range) -> float:
        return sum(float(self._cost_file(part).read_bytes()) for part in parts)

    def _cost_file(self, part: int) -> Path:
        return self._folder / "seconds" / str(part)

    def _play(self, size: int, part: int) -> tuple[Games, float]:
        warm_up(self._rules)
        rules, settings, start = self._rules, self._settings, time.thread_time()
        rng = np.random.default_rng([settings.seed, part])
        games = play_games(rules, MinimaxPlayer(rules, settings.depth), None, settings, size, rng)
        return games, time.thread_time() - start


@cache
def warm_up(rules: Rules) -> Games:
    """Has the kernels compiled, which the games' CPU time should not include."""
    games = play_games(
        rules, MinimaxPlayer(rules, 1), None, ExplorationSettings(), 2, np.random.default_rng(0)
    )
    check_games(rules, games)
    Tally(rules).add(games)
    return games
