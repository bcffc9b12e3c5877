"""Stage: minimax plays itself."""

import json
import shutil

from inarow.data.dataset import Tally
from inarow.data.minimax_games import MinimaxShards, warm_up
from inarow.data.play import shard_sizes
from inarow.data.runs import MINIMAX_CPU_TIME, MINIMAX_GAMES, SUMMARY
from inarow.game.rules import rules_of
from inarow.settings.schema import MinimaxGames
from inarow.support.jobs import Runner, with_progress
from inarow_pipelines.engine import run_stage
from inarow_pipelines.plans import read_plan
from inarow_pipelines.unfinished import workshop


def compile_kernels() -> None:
    warm_up(rules_of(read_plan("minimax_games").game))


def play_minimax_games(runner: Runner) -> None:
    plan = read_plan("minimax_games")
    rules, settings = rules_of(plan.game), MinimaxGames(**plan.settings)
    sizes, tally = dict(enumerate(shard_sizes(settings.games, rules))), Tally(rules)
    with workshop("minimax_games", plan) as folder:
        shards = MinimaxShards(rules, settings, folder)
        for games in shards.games(sizes, with_progress(runner, "minimax games")):
            tally.add(games)
        MINIMAX_GAMES.mkdir(parents=True, exist_ok=True)
        for file in folder.glob("part-*.parquet"):
            shutil.copy(file, MINIMAX_GAMES)
        cpu_seconds = shards.cpu_seconds(range(len(sizes)))
    MINIMAX_CPU_TIME.parent.mkdir(exist_ok=True)
    MINIMAX_CPU_TIME.write_text(json.dumps({"format": 1, "cpu_seconds": cpu_seconds}))
    (MINIMAX_GAMES / SUMMARY).write_text(tally.summary().model_dump_json(indent=2))
    print(tally.summary())


if __name__ == "__main__":
    run_stage("minimax games", play_minimax_games, prepare=compile_kernels)
