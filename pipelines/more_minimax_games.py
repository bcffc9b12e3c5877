"""Stage: minimax plays the sets of games that methods have changed for themselves.

They have a stage apart from the usual set, so that a new one leaves that and its learners alone.
"""

import json
from pathlib import Path

from inarow.data.minimax_games import play_minimax_games
from inarow.data.runs import MORE_MINIMAX_GAMES, dataset_folder
from inarow.game.rules import rules_of
from inarow.settings.schema import MinimaxGames
from inarow.support.files import write_whole
from inarow.support.jobs import with_progress
from inarow_pipelines.runtime.flows import flow, summarize, tasks
from inarow_pipelines.runtime.stage import run_stage


@flow("more minimax games")
def more_minimax_games(
    game: str, sets: dict[str, MinimaxGames], folder: Path, cpu_seconds: float | None = None
) -> None:
    """Writes data/more_minimax_games below `folder`. A set's key is a method's `stored_games`."""
    rules, lines = rules_of(game), []
    with tasks() as runner:
        for name, settings in sets.items():
            shown = with_progress(runner, name)
            summary = play_minimax_games(rules, settings, folder, shown, name, cpu_seconds)
            lines.append(f"{name}: {summary}")
    index = {
        dataset_folder(name).name: settings.model_dump(exclude={"games"})
        for name, settings in sets.items()
    }
    write_whole(folder / MORE_MINIMAX_GAMES / "index.json", json.dumps(index, indent=2).encode())
    summarize("\n".join(lines) or "No method has minimax games of its own.", shown=bool(sets))


if __name__ == "__main__":
    run_stage("more_minimax_games", more_minimax_games)
