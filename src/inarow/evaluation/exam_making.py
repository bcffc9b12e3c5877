"""Making an exam of our own: positions from random play, spread over phase and difficulty."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import chain, islice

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
    stones_of,
    symmetric_keys,
)
from inarow.game.rules import CONNECT_FOUR, Rules, name_of
from inarow.search.solver import (
    QUICK_NODES,
    SMALL_CELLS,
    quick_solver,
    quick_stones,
    solves_games,
    solves_positions,
)
from inarow.support.jit import kernel
from inarow.support.jobs import Job, Runner
from inarow.support.tables import join_rows

PHASES = ("opening", "middle", "end")  # thirds of the board's cells
# By the plies that perfect play still takes, in such thirds too. Later phases lack the longer ones.
DIFFICULTIES = ("easy", "medium", "hard")
MOST_BATCHES = 30  # on a small board a group may have too few positions, or none
TRIAL_SIZE, FEWEST_FOUND = 450, 10  # a batch of 1,000 games must give a split this many positions


@cache
def exam_phases(rules: Rules) -> dict[str, range]:
    """The stones of each phase's positions: those that the solver and random play both reach."""
    if not solves_positions(rules):
        return {}
    phases, third = {}, _third(rules)
    for number, phase in enumerate(PHASES):
        first = max(2, number * third + 1, quick_stones(rules))
        stones = range(first, min((number + 1) * third + 1, rules.cells - 1))
        trial = _candidates(rules, SPLITS[0], stones, TRIAL_SIZE, np.random.default_rng(0))
        if solves_games(rules) or (len(stones) > 2 and len(next(trial).positions) >= FEWEST_FOUND):
            phases[phase] = stones
    return phases


def has_exam(rules: Rules) -> bool:
    return bool(exam_phases(rules))


def exam_note(rules: Rules) -> str:
    """What the exam leaves out on this board, if anything."""
    if not has_exam(rules):
        return f"{name_of(rules)} is too large to solve, so the exam is skipped."
    if solves_games(rules):
        return ""
    return (
        f"Earlier positions of {name_of(rules)} are too hard to solve, so the exam has only those "
        f"with {min(stones.start for stones in exam_phases(rules).values())} stones or more "
        f"that take at most {QUICK_NODES:,} nodes."
    )


def make_exam(rules: Rules, split: str, per_group: int, seed: int, runner: Runner) -> Exam:
    """No position of one split, nor its mirror image, is in the other, whatever the seeds."""

    def solve_all(
        name: str, solve_part: Callable[[Positions], NDArray], batch: Positions
    ) -> NDArray:
        # Groups differ much in cost, so they are dealt out like cards.
        hands = 2 * (len(batch) // POSITIONS_PER_JOB + 1)
        jobs = [Job(name, partial(solve_part, batch[i::hands].copy())) for i in range(hands)]
        order = np.argsort(np.arange(len(batch)) % hands, kind="stable")
        return np.concatenate(list(runner(jobs)))[np.argsort(order)]

    chosen: dict[str, list[Exam]] = defaultdict(list)
    third = _third(rules)
    for phase, stones in exam_phases(rules).items():
        number = PHASES.index(phase)
        rng = np.random.default_rng([seed, SPLITS.index(split), number])
        wanted = dict.fromkeys(DIFFICULTIES[: len(PHASES) - number], per_group)
        batches = _most_batches(rules, phase)
        for batch in islice(_candidates(rules, split, stones, per_group, rng), batches):
            plies = solve_all(f"rate {split} {phase}", partial(_plies_left, rules), batch.positions)
            for step, difficulty in enumerate(wanted):
                rows = np.flatnonzero(plies // third == step)[: wanted[difficulty]]
                wanted[difficulty] -= len(rows)
                group = f"{phase}, {difficulty}"
                chosen[group].append(batch.take(rows)._replace(groups=np.full(len(rows), group)))
            if not any(wanted.values()):
                break
    exam = join_rows(chain(*chosen.values()))
    outcomes = solve_all(f"solve {split}", partial(_outcomes, rules), exam.positions)
    return exam._replace(outcomes=outcomes).take(~np.isnan(outcomes).all(axis=1))


def _most_batches(rules: Rules, phase: str) -> int:
    """A rare group is not worth many batches where they are slow, as openings are with no book."""
    if rules == CONNECT_FOUR or rules.cells <= SMALL_CELLS:
        return MOST_BATCHES
    return 2 if phase == PHASES[0] else 10


def _third(rules: Rules) -> int:
    return -(-rules.cells // len(PHASES))


def _outcomes(rules: Rules, positions: Positions) -> NDArray[np.float32]:
    return quick_solver(rules).move_scores(positions, exact=False)


def _candidates(
    rules: Rules, split: str, stones: range, size: int, rng: np.random.Generator
) -> Iterator[Exam]:
    """Endless batches of new positions of the split, not yet solved."""
    seen: set[int] = set()
    while True:
        lengths = rng.integers(stones.start, stones.stop, size=2 * size + 100)
        moves = np.zeros((len(lengths), stones.stop), np.int64)
        positions = empty_boards(len(lengths), rules)
        for ply in range(stones.stop):
            rows = (ply < lengths) & (states(rules, positions) == ONGOING)
            seeds = draw_seeds(rng, rows.sum())
            moves[rows, ply] = random_moves(rules, positions[rows], seeds, True)
            positions[rows] = after(rules, positions[rows], moves[rows, ply])
        usable = (states(rules, positions) == ONGOING) & (stone_counts(positions) == lengths)
        usable &= ~_can_win_at_once(rules, positions)
        new = []
        for row, key in enumerate(symmetric_keys(rules, positions).tolist()):
            if usable[row] and SPLITS[key % 2] == split and key not in seen:
                seen.add(key)
                new.append(row)
        texts = np.array([format_moves(rules, moves[row, : lengths[row]]) for row in new], np.str_)
        yield Exam(texts, texts, positions[new], np.empty((len(new), rules.moves), np.float32))


@kernel
def _can_win_at_once(rules: Rules, positions: Positions) -> NDArray[np.bool_]:
    result = np.empty(len(positions), np.bool_)
    for i in range(len(positions)):
        own, other = stones_of(positions, i)
        result[i] = winning_moves(rules, own, other) != 0
    return result


def _plies_left(rules: Rules, positions: Positions) -> NDArray[np.float64]:
    """How long the game lasts under perfect play, or NaN if that is too hard to find."""
    scores = quick_solver(rules).scores(positions)
    stones = stone_counts(positions)
    latest = rules.cells + 2 - 2 * np.abs(scores)  # a score stands for this length, or one less
    winner_is_first = (scores > 0) == (stones % 2 == 0)
    lengths = np.where(scores == 0, rules.cells, latest - (latest % 2 != winner_is_first))
    return lengths - stones
