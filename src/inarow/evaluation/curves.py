"""How strong each method's checkpoints are."""

import numpy as np

from inarow.evaluation.arena import match_result
from inarow.evaluation.exam import POSITIONS_PER_JOB, Exam, exam_result
from inarow.evaluation.lineup import PAIRS_PER_JOB, Lineup
from inarow.evaluation.results import CURVE_OPPONENT, Point
from inarow.players.base import choice_jobs
from inarow.support.jobs import Runner, run_groups


def measure_curve(
    lineup: Lineup, method: str, validation: Exam | None, runner: Runner
) -> list[Point]:
    runs, opponent = lineup.runs[method], lineup.opponent(CURVE_OPPONENT)
    saved = [run.saved_generations() for run in runs]
    jobs = {}
    for turn, run in enumerate(runs):
        for number in (generation.number for generation in saved[turn]):
            model, name = run.checkpoint(number), f"checkpoint {method} {number}"
            if validation:
                player, positions = lineup.player(model, "search"), validation.positions
                jobs["exam", number, turn] = choice_jobs(
                    name, player, positions, turn, POSITIONS_PER_JOB
                )
            match = lineup.match(
                lineup.player(model, "alone"), opponent, 2 * lineup.settings.games, turn
            )
            jobs["match", number, turn] = match.jobs(name, PAIRS_PER_JOB)
    results, points = run_groups(runner, jobs), []
    for generations in zip(*saved, strict=True):
        number, turns = generations[0].number, range(len(runs))
        answers = (results["exam", number, turn] for turn in turns)
        exam = exam_result(validation, *answers) if validation else None
        games = match_result(*(results["match", number, turn] for turn in turns))
        points.append(
            Point(
                generation=number,
                games=np.mean([generation.games for generation in generations]),
                cpu_seconds=np.mean([generation.cpu_seconds for generation in generations]),
                mistake_rate=exam.mistake_rate if exam else None,
                mistake_interval=exam.interval if exam else None,
                score=games.score,
                score_interval=games.score_interval,
            )
        )
    return points
