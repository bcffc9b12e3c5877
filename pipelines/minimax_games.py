"""Stage: minimax plays itself."""

import json
import time

from inarow.data.minimax_games import minimax_jobs, warm_up
from inarow.data.runs import MINIMAX_CPU_TIME, MINIMAX_GAMES, SUMMARY
from inarow.data.summary import Tally
from inarow.game.rules import rules_of
from inarow.jobs import Runner, with_progress
from inarow.settings.training import MinimaxGames
from inarow_pipelines.engine import run_stage
from inarow_pipelines.plans import read_plan


def compile_kernels() -> None:
    warm_up(rules_of(read_plan("minimax_games").game))


def play_minimax_games(runner: Runner) -> None:
    plan = read_plan("minimax_games")
    rules = rules_of(plan.game)
    jobs, tally = minimax_jobs(rules, MinimaxGames(**plan.settings), MINIMAX_GAMES), Tally(rules)
    start = time.process_time()
    for games in with_progress(runner, "minimax games")(jobs):
        tally.add(games)
    MINIMAX_CPU_TIME.parent.mkdir(exist_ok=True)
    MINIMAX_CPU_TIME.write_text(
        json.dumps({"format": 1, "cpu_seconds": time.process_time() - start})
    )
    (MINIMAX_GAMES / SUMMARY).write_text(tally.summary().model_dump_json(indent=2))
    print(tally.summary())


if __name__ == "__main__":
    run_stage("minimax games", play_minimax_games, prepare=compile_kernels)
