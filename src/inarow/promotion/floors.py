"""What every champion must manage, whoever came before it.

Strength is measured alone and with search. Search would hide a network that has learnt nothing,
and a network alone never uses its values.
"""

import hashlib
import time

import numpy as np

from inarow.evaluation.arena import Match
from inarow.evaluation.exam import Exam, exam_result
from inarow.evaluation.exam_making import make_exam
from inarow.game.positions import ONGOING, after, draw_seeds, empty_boards, states
from inarow.game.rules import Rules
from inarow.players.base import choice_jobs
from inarow.players.factory import make_player
from inarow.players.registry import SIMS
from inarow.promotion.candidate import Candidate
from inarow.promotion.evidence import Floor
from inarow.search.solver import has_solver
from inarow.settings.schema import PromotionSettings
from inarow.support.jobs import Runner, run_groups

OPENING_PLIES = 2  # few, so that on a small board the opening does not decide the game
TIMED_MOVES = 5
JOB_SIZE = 100


def speed_floor(candidate: Candidate, settings: PromotionSettings) -> Floor:
    """In CPU time, so that a busy machine rejects nobody."""
    rules = candidate.rules
    player, position = candidate.player(SIMS), empty_boards(1, rules)
    seeds = draw_seeds(np.random.default_rng(0), 1)
    candidate.player(2).choose(position, seeds)  # compiles the search before the clock starts
    times: list[float] = []
    while len(times) < TIMED_MOVES and states(rules, position)[0] == ONGOING:
        started = time.thread_time()
        moves = player.choose(position, seeds).moves
        times.append(time.thread_time() - started)
        position = after(rules, position, moves)
    return Floor(
        measure=f"seconds a move, sims={SIMS}",
        value=round(float(np.mean(times)), 3),
        bound="at most",
        limit=settings.most_seconds,
    )


def match_floors(
    candidate: Candidate, settings: PromotionSettings, seed: int, runner: Runner
) -> list[Floor]:
    rules, games, jobs = candidate.rules, settings.floor_games, {}
    for name in settings.least_scores:
        opponent = make_player(rules, name)
        for sims in (0, settings.sims):
            match = Match(rules, candidate.player(sims), opponent, games, OPENING_PLIES, seed)
            jobs[name, sims] = match.jobs(f"against {name}", JOB_SIZE)
    return [
        Floor(
            measure=f"score against {name}, sims={sims}",
            value=round(pairs.scores().mean(), 4),
            bound="at least",
            limit=settings.least_scores[name],
        )
        for (name, sims), pairs in run_groups(runner, jobs).items()
    ]


def fresh_exam(rules: Rules, settings: PromotionSettings, seed: int, runner: Runner) -> Exam | None:
    """Solved here and now, because a stored exam could be edited or learnt by heart."""
    if not has_solver(rules):
        return None
    return make_exam(rules, "validation", settings.exam_positions, seed, runner)


def exam_hash(exam: Exam) -> str:
    return hashlib.sha256("\n".join(exam.moves).encode()).hexdigest()


def exam_floors(
    candidate: Candidate, settings: PromotionSettings, exam: Exam, runner: Runner
) -> list[Floor]:
    jobs = {
        sims: choice_jobs("exam", candidate.player(sims), exam.positions, 0, JOB_SIZE)
        for sims in (0, settings.sims)
    }
    return [
        Floor(
            measure=f"mistake rate, sims={sims}",
            value=round(exam_result(exam, choices).mistake_rate, 4),
            bound="at most",
            limit=settings.most_mistakes,
        )
        for sims, choices in run_groups(runner, jobs).items()
    ]
