"""How long a person waits for `inarow play`. Run it with `python -m benchmarks.launch`."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import psutil

from inarow.game.board import Board
from inarow.game.rules import CONNECT_FOUR
from inarow.players.casual import ask
from inarow.players.factory import make_player

INAROW = Path(sys.executable).with_name("inarow")
FIRST_MOVE = ["play", "--side", "second"], "Moves: "  # printed after the move, at the end of input


class Wait(NamedTuple):
    seconds: float
    cpu_seconds: float


def measure(launches: int = 5, games: int = 5) -> Iterator[tuple[str, Wait]]:
    with tempfile.TemporaryDirectory() as home:  # so that no kernel is cached at first
        yield "first move, first launch ever", _launch(home, *FIRST_MOVE)
        for task, command in {
            "first move, later launches": FIRST_MOVE,
            "`inarow play --web` listens": (["play", "--web", "--port", "0"], "http"),
            "`inarow --help`": (["--help"], "usage"),
        }.items():
            yield task, _median([_launch(home, *command) for _ in range(launches)])
    # Late moves are often proven at once, and would flatter the median.
    waits = list(_moves(games, plies=12))[1:]
    yield "an opening move at 600 simulations, median", _median(waits)
    yield "the slowest of those", max(waits)


def _launch(home: str, arguments: list[str], awaited: str) -> Wait:
    """From starting the process until it prints the awaited text."""
    environment = os.environ | {"HOME": home, "XDG_CACHE_HOME": home}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    start = time.perf_counter()
    with subprocess.Popen([INAROW, *arguments], env=environment, text=True, **pipes) as process:
        next(line for line in process.stdout if awaited in line)
        seconds, cpu = time.perf_counter() - start, psutil.Process(process.pid).cpu_times()
        process.terminate()
    return Wait(seconds, cpu.user + cpu.system)


def _moves(games: int, plies: int) -> Iterator[Wait]:
    """The champion's moves against minimax. The first also loads the kernels."""
    players = [make_player(CONNECT_FOUR, name) for name in ("net:sims=600", "minimax")]
    rng = np.random.default_rng(0)
    for game in range(games):
        board = Board(game=CONNECT_FOUR)
        while len(board.actions) < plies and not board.is_over:
            seat = (board.turn + game) % 2
            start, cpu_start = time.perf_counter(), time.thread_time()
            board = board.apply(int(ask(players[seat], board.position, rng).moves[0]))
            if seat == 0:
                yield Wait(time.perf_counter() - start, time.thread_time() - cpu_start)


def _median(waits: list[Wait]) -> Wait:
    return Wait(*map(median, zip(*waits, strict=True)))


if __name__ == "__main__":
    print("| wait | seconds | CPU seconds |\n|---|--:|--:|")
    for task, wait in measure():
        print(f"| {task} | {wait.seconds:.3f} | {wait.cpu_seconds:.3f} |", flush=True)
