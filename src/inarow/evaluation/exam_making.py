"""Making an exam of our own: positions from random play, spread over phase and difficulty."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from inarow.evaluation.exam import POSITIONS_PER_JOB, SPLITS, Exam
from inarow.game.bitboards import winning_moves
from inarow.game.notation import format_moves
from inarow.game.positions import (
    ONGOING,
    Positions,
    after,
    draw_seeds,
    empty_boards,
    random_moves,
    states,
    stone_counts,
    symmetric_keys,
)
from inarow.game.rules import Rules
from inarow.jit import Kernel, kernel
from inarow.jobs import Job, Runner
from inarow.search.book import Book, load_book
from inarow.search.solver import CACHED_TABLE_BITS, Table, move_scores, new_table, solve
from inarow.tables import join_rows

PHASES = {"opening": range(2, 15), "middle": range(15, 29), "end": range(29, 41)}  # stones
# By the plies that perfect play still takes, in steps of 14. Later phases lack the longer ones.
DIFFICULTIES = ("easy", "medium", "hard")
PLIES_PER_STEP = 14


def make_exam(rules: Rules, split: str, per_group: int, seed: int, runner: Runner) -> Exam:
    """No position of one split, nor its mirror image, is in the other, whatever the seeds."""
    book = load_book()

    def solve_all(name: str, work: Kernel, batch: Positions, *more: bool) -> NDArray:
        def solve_part(part: Positions) -> NDArray:
            return work(rules, new_table(CACHED_TABLE_BITS), book, part, *more)

        # Groups differ much in cost, so they are dealt out like cards.
        hands = 2 * (len(batch) // POSITIONS_PER_JOB + 1)
        jobs = [Job(name, partial(solve_part, batch[i::hands].copy())) for i in range(hands)]
        order = np.argsort(np.arange(len(batch)) % hands, kind="stable")
        return np.concatenate(list(runner(jobs)))[np.argsort(order)]

    chosen: dict[str, list[Exam]] = defaultdict(list)
    for number, (phase, stones) in enumerate(PHASES.items()):
        rng = np.random.default_rng([seed, SPLITS.index(split), number])
        wanted = dict.fromkeys(DIFFICULTIES[: len(PHASES) - number], per_group)
        for batch in _candidates(rules, split, stones, per_group, rng):
            plies = solve_all(f"rate {split} {phase}", _plies_left, batch.positions)
            for step, difficulty in enumerate(wanted):
                rows = np.flatnonzero(plies // PLIES_PER_STEP == step)[: wanted[difficulty]]
                wanted[difficulty] -= len(rows)
                group = f"{phase}, {difficulty}"
                chosen[group].append(batch.take(rows)._replace(groups=np.full(len(rows), group)))
            if not any(wanted.values()):
                break
    exam = join_rows(chain(*chosen.values()))
    return exam._replace(outcomes=solve_all(f"solve {split}", move_scores, exam.positions, False))


def _candidates(
    rules: Rules, split: str, stones: range, size: int, rng: np.random.Generator
) -> Iterator[Exam]:
    """Endless batches of new positions of the split, not yet solved."""
    seen: set[int] = set()
    while True:
        lengths = rng.integers(stones.start, stones.stop, size=2 * size + 100)
        moves, positions = (
            np.zeros((len(lengths), stones.stop), np.int64),
            empty_boards(len(lengths), rules),
        )
        for ply in range(stones.stop):
            rows = (ply < lengths) & (states(rules, positions) == ONGOING)
            seeds = draw_seeds(rng, rows.sum())
            moves[rows, ply] = random_moves(rules, positions[rows], seeds, True)
            positions[rows] = after(rules, positions[rows], moves[rows, ply])
        usable = (states(rules, positions) == ONGOING) & (stone_counts(positions) == lengths)
        new = []
        for row, key in enumerate(symmetric_keys(rules, positions).tolist()):
            if usable[row] and SPLITS[key % 2] == split and key not in seen:
                seen.add(key)
                if not winning_moves(rules, *positions[row]):
                    new.append(row)
        texts = np.array([format_moves(rules, moves[row, : lengths[row]]) for row in new], np.str_)
        yield Exam(texts, texts, positions[new], np.empty((len(new), rules.moves), np.float32))


@kernel
def _plies_left(rules: Rules, table: Table, book: Book, positions: Positions) -> NDArray[np.int64]:
    """How long the game lasts under perfect play."""
    cells = rules.rows * rules.columns
    plies = stone_counts(positions)
    for i in range(len(positions)):
        score = solve(rules, table, book, positions[i, 0], positions[i, 1], True)
        winner_is_first = (score > 0) == (plies[i] % 2 == 0)
        length = 2 * (cells // 2 + 1 - abs(score)) - winner_is_first if score else cells
        plies[i] = length - plies[i]
    return plies
