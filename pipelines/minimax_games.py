"""Stage: minimax plays itself."""

import json
from pathlib import Path

from inarow.data.minimax_games import play_minimax_games
from inarow.data.runs import MINIMAX_CPU_TIME, MINIMAX_GAMES
from inarow.game.rules import rules_of
from inarow.settings.schema import MINIMAX, MinimaxGames
from inarow.support.files import write_whole
from inarow.support.jobs import with_progress
from inarow_pipelines.runtime.flows import flow, summarize, tasks
from inarow_pipelines.runtime.stage import READY, run_stage

SKIPPED = "No method learns from the usual `minimax_games`, so they are not played."


@flow("minimax games")
def minimax_games(
    game: str, settings: MinimaxGames | None, folder: Path, cpu_seconds: float | None = None
) -> None:
    """Writes data/minimax_games and its CPU time below `folder`, going on from what is there.

    `cpu_seconds` is a method's whole budget, which then decides the number of games.
    """
    if settings:
        with tasks() as runner:
            shown = with_progress(runner, "minimax games")
            summary = str(
                play_minimax_games(rules_of(game), settings, folder, shown, MINIMAX, cpu_seconds)
            )
    else:
        write_whole(folder / MINIMAX_GAMES / "skipped.txt", f"{(summary := SKIPPED)}\n".encode())
        write_whole(folder / MINIMAX_CPU_TIME, b'{"format": 1, "cpu_seconds": 0}')
    write_whole(
        folder / READY / "imitate_minimax" / f"{MINIMAX}.json", json.dumps(summary).encode()
    )
    summarize(summary)


if __name__ == "__main__":
    run_stage(MINIMAX, minimax_games)
