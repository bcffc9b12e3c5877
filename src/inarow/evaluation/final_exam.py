"""A method's final models against perfect play."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inarow.data.dataset import position_keys, read_dataset
from inarow.evaluation.arena import Match, match_result
from inarow.evaluation.exam import POSITIONS_PER_JOB, Exam, exam_result, grade
from inarow.evaluation.lineup import Lineup
from inarow.evaluation.results import MODES, Blunder, CalibrationBin, ExamFindings
from inarow.game.positions import stone_counts, symmetric_keys, to_boards
from inarow.game.rules import Rules
from inarow.players.base import Choices, choice_jobs
from inarow.players.perfect import PerfectPlayer
from inarow.support.jobs import Job, Runner, run_groups

BLUNDERS = 4
BINS = 10
PERFECT_PAIRS_PER_JOB = 25


def sit_exam(lineup: Lineup, method: str, exam: Exam, runner: Runner) -> ExamFindings:
    rules, settings, runs = lineup.rules, lineup.settings, lineup.runs[method]
    perfect, jobs, turns = PerfectPlayer(rules, exact=False), {}, range(len(runs))
    for turn, run in enumerate(runs):
        players = {
            mode: lineup.player(run.final_model(), mode, settings.exam_sims) for mode in MODES
        }
        match = Match(rules, players["search"], perfect, 2 * settings.perfect_games, 0, turn)
        jobs["perfect", turn] = match.jobs(f"match {method} against perfect", PERFECT_PAIRS_PER_JOB)
        for mode, player in players.items():
            name = f"exam {method} ({mode})"
            jobs[mode, turn] = choice_jobs(name, player, exam.positions, turn, POSITIONS_PER_JOB)
    results = run_groups(runner, jobs)
    (seen,) = runner(
        [Job(f"scan {method}'s games", lambda: _seen(rules, exam, runs[0].learnt_from()))]
    )
    wrong = exam.losses(results["search", 0]) > 0
    return ExamFindings(
        results={m: exam_result(exam, *(results[m, turn] for turn in turns)) for m in MODES},
        against_perfect=match_result(*(results["perfect", turn] for turn in turns)).as_first,
        seen_share=seen.mean(),
        unseen=None if seen.all() else grade(wrong[None, ~seen]),
        calibration=_calibration(results["alone", 0].values, exam.best()),
        blunders=_blunders(rules, exam, results["search", 0]),
    )


def _seen(rules: Rules, exam: Exam, dataset: Path) -> NDArray[np.bool_]:
    """Whether each position, or its mirror image, came up in the training games."""
    keys = symmetric_keys(rules, exam.positions)
    seen = np.zeros(len(keys), np.bool_)
    for games in read_dataset(rules, dataset):
        played = np.sort(position_keys(rules, games))
        seen |= played.take(played.searchsorted(keys), mode="clip") == keys
    return seen


def _calibration(
    values: NDArray[np.float32], outcomes: NDArray[np.float32]
) -> list[CalibrationBin]:
    bins = np.digitize(values, np.linspace(-1, 1, BINS + 1)[1:-1])
    return [
        CalibrationBin(
            positions=rows.sum(), predicted=values[rows].mean(), actual=outcomes[rows].mean()
        )
        for rows in (bins == number for number in np.unique(bins))
    ]


def _blunders(rules: Rules, exam: Exam, choices: Choices) -> list[Blunder]:
    """The largest losses, and among equal ones those made with most confidence."""
    losses = exam.losses(choices)
    colours = 1 - 2 * (stone_counts(exam.positions) % 2)
    return [
        Blunder(
            moves=exam.moves[i],
            board=(to_boards(rules, exam.positions[i : i + 1])[0] * colours[i]).tolist(),
            played=choices.moves[i] + 1,
            outcomes=[
                None if np.isnan(outcome) else outcome for outcome in exam.outcomes[i].tolist()
            ],
            value=choices.values[i],
        )
        for i in np.lexsort((-choices.values, -losses))[:BLUNDERS]
        if losses[i] > 0
    ]
