"""Seconds for each command, Python call and request, on small and large inputs and every kind of
board: `python -m benchmarks.commands [BOARD...]`. Networks are untrained, and of the default size.
"""

import argparse
import json
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import pandas as pd

import inarow
from inarow.data.play import play_games
from inarow.data.reader import import_games
from inarow.data.runs import Run
from inarow.game.notation import format_moves
from inarow.game.rules import rules_of
from inarow.players.classic import BasicPlayer
from inarow.search.solver import solves_games
from inarow.settings.schema import ExplorationSettings, TrainingSettings
from inarow.tracking.answers import Answerer
from inarow.training.loop import train

BOARDS = ("connect4", "tictactoe", "9x7k4", "five_in_a_row")
MODEL = "models/mine"
NET = f"net:model={MODEL}"
LINES = 20_000

Tasks = Iterator[tuple[str, Callable[[], object]]]


def prepare(board: str) -> tuple[list[str], list[str]]:
    """Makes a model and files in this folder, and returns some games and positions."""
    rules, run = rules_of(board), Run(Path(), "mine", 1)
    train(rules, TrainingSettings(generations=1, games=100, steps=1, sims=0, memory=1000), run)
    Path(MODEL).parent.mkdir()
    run.untrained_model.rename(MODEL)

    rng = np.random.default_rng(0)
    played = play_games(rules, BasicPlayer(rules), None, ExplorationSettings(), 1000, rng)
    moves = [row[:length] for row, length in zip(played.moves, played.lengths, strict=True)]
    games = [format_moves(rules, game) for game in moves]
    positions = [format_moves(rules, game[: len(game) * 2 // 3]) for game in moves]
    for name, lines in (("games.txt", games), ("positions.txt", positions)):
        Path(name).write_text("\n".join(lines * (LINES // len(lines))))
    if solves_games(rules):
        solved = inarow.analyze(positions, "perfect:exact=false", game=board)
        lines = [json.dumps({"moves": one.moves, "scores": one.scores}) for one in solved]
        Path("exam.jsonl").write_text("\n".join(lines * (LINES // len(lines))))
    return games, positions


def commands(board: str) -> Tasks:
    lines = {
        "`analyze`": f"analyze --player {NET}",
        f"`analyze`, {LINES:,} positions, no search": (
            f"analyze --player {NET},sims=0 --json --file positions.txt"
        ),
        "`match`, 20 games, 100 simulations": f"match {NET},sims=100 minimax --games 20",
        f"`match random basic`, {LINES:,} games": f"match random basic --games {LINES}",
        "`export`": f"export {MODEL}",
    }
    if solves_games(rules_of(board)):
        name = f"`exam`, {LINES:,} positions, 16 simulations"
        lines[name] = f"exam --player {NET},sims=16 --file exam.jsonl"
    for name, line in lines.items():
        command = ["inarow", *line.split(), "--game", board]
        yield name, partial(subprocess.run, command, check=True, capture_output=True)


def python_calls(board: str, positions: list[str]) -> Tasks:
    analyze = partial(inarow.analyze, game=board)
    yield "`inarow.analyze`, no search", partial(analyze, "", f"{NET},sims=0")
    yield "`inarow.analyze`, 600 simulations", partial(analyze, "", NET)
    yield "the same, 100 positions", partial(analyze, positions[:100], NET)
    answer, rows = Answerer(Path(MODEL)).answer, pd.DataFrame({"moves": positions})
    yield "a served model, 1,000 rows, no search", partial(answer, rows, 0)
    games = Path("games.txt"), Path("data")
    yield f"reading {LINES:,} games of your own", partial(import_games, rules_of(board), *games)


def requests(board: str, address: str, game: str, position: str) -> Tasks:
    client = httpx.Client(base_url=address, timeout=None)

    def post(route: str, moves: str) -> None:
        question = {"game": board, "moves": moves, "player": "trained:mine"}
        client.post(f"api/{route}", json=question).raise_for_status()

    asked = {"position": position, "choice": "", "analysis": "", "review": game}
    for route, moves in asked.items():
        yield f"the page's {route}", partial(post, route, moves)


@contextmanager
def page(board: str) -> Iterator[str]:
    command = ["inarow", "play", "--web", "--port", "0", "--game", board]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(word for word in server.stdout.readline().split() if "://" in word)
        finally:
            server.terminate()


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(board: str) -> dict[str, float]:
    with TemporaryDirectory() as folder, chdir(folder):
        games, positions = prepare(board)
        with page(board) as address:
            asked = requests(board, address, games[0], positions[0])
            tasks = [*commands(board), *python_calls(board, positions), *asked]
            return {name: min(seconds(work), seconds(work)) for name, work in tasks}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("boards", nargs="*", default=BOARDS, metavar="BOARD")
    columns = {board: measure(board) for board in parser.parse_args().boards}
    print("| seconds |", " | ".join(f"`{board}`" for board in columns), "|")
    print("|---|" + "--:|" * len(columns))
    for task in dict.fromkeys(task for column in columns.values() for task in column):
        cells = (f"{column[task]:.3g}" if task in column else "" for column in columns.values())
        print(f"| {task} |", " | ".join(cells), "|")
