"""The exact solver beside BitBully, which is written in C++. Neither uses an opening book.

Each starts a set of positions with an empty table, keeps it through the set, and finds each
position's exact score. BitBully runs on one core.
"""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bitbully
import numpy as np

from benchmarks.rows import Row
from inarow.game.notation import parse_moves, position_after
from inarow.game.positions import ONGOING, after, draw_seeds, empty_boards, random_moves, states
from inarow.game.rules import CONNECT_FOUR
from inarow.search.solver import CACHED_TABLE_BITS, Solver, usual_nodes

Histories = list[list[int]]


def measure(files: Sequence[Path] = ()) -> list[Row]:
    """Files are in Pons's format: on each line, the moves and then the score."""
    sets = {file.name: _read(file) for file in files} or {"random openings": _generate()}
    rows = []
    for name, histories in sets.items():
        peer_scores, peer_rate = _peer(histories)
        for threads, cores in ((1, "one core"), (2, "two cores")):
            scores, rate = _ours(histories, threads)
            if scores != peer_scores:
                raise RuntimeError(f"the solvers disagree on {name}")
            task = f"solving {name}, {cores}"
            rows.append(Row(task, "positions/s", rate, "BitBully, one core", peer_rate))
    return rows


def _read(file: Path) -> Histories:
    lines = filter(None, map(str.split, file.read_text(encoding="utf-8").splitlines()))
    return [parse_moves(CONNECT_FOUR, moves) for moves, *_ in lines]


def _generate(size: int = 200, stones: int = 14) -> Histories:
    """Random games in which neither side gives away an immediate win if it can help it."""
    rng = np.random.default_rng(0)
    positions, histories = empty_boards(size, CONNECT_FOUR), np.empty((size, 0), np.int64)
    for _ in range(stones):
        moves = random_moves(CONNECT_FOUR, positions, draw_seeds(rng, len(positions)), True)
        positions = after(CONNECT_FOUR, positions, moves)
        ongoing = states(CONNECT_FOUR, positions) == ONGOING
        positions, histories = positions[ongoing], np.column_stack([histories, moves])[ongoing]
    return histories.tolist()


def _peer(histories: Histories) -> tuple[list[int], float]:
    # MTD(f) is the faster of its two drivers.
    solver = bitbully.BitBully(opening_book=None)
    boards = [bitbully.Board(moves) for moves in histories]
    start = time.perf_counter()
    scores = [solver.mtdf(board) for board in boards]
    return scores, len(scores) / (time.perf_counter() - start)


def _ours(histories: Histories, threads: int) -> tuple[list[int], float]:
    positions = [position_after(CONNECT_FOUR, moves) for moves in histories]
    per_thread = threading.local()

    def make_solver() -> None:
        per_thread.solver = Solver(
            CONNECT_FOUR, usual_nodes(CONNECT_FOUR), False, CACHED_TABLE_BITS
        )

    def score(position: np.ndarray) -> int:
        return int(per_thread.solver.scores(position[None])[0])

    make_solver()
    score(positions[0])  # compiles
    with ThreadPoolExecutor(threads, initializer=make_solver) as pool:
        start = time.perf_counter()
        scores = list(pool.map(score, positions))
        return scores, len(scores) / (time.perf_counter() - start)
