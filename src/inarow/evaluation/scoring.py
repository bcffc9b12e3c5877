"""Scoring players: in matches, on positions, and checkpoint by checkpoint.

The functions that take many run them as one queue of jobs. They take a name for each, and a list
with an entry for each training seed, which `match_result` and `exam_result` pool into one result.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from inarow.data.runs import Generation, Run
from inarow.evaluation.arena import Match, MatchResult, Pairs, checked_choices, match_result
from inarow.evaluation.exam import POSITIONS_PER_JOB, Exam, ExamResult, exam_result
from inarow.game.positions import Positions, draw_seeds
from inarow.game.rules import Rules
from inarow.network.model import Model
from inarow.players.base import Choices, Player
from inarow.players.net import net_player
from inarow.support.jobs import Job, Runner, run_groups, run_in_threads, worker_count

PAIRS_PER_JOB = 250


def score_match(match: Match, runner: Runner = run_in_threads) -> MatchResult:
    return match_result(
        *play_matches({"match": [match]}, runner, _job_size(match.games // 2))["match"]
    )


def score_exam(
    rules: Rules, player: Player, exam: Exam, seed: int = 0, runner: Runner = run_in_threads
) -> ExamResult:
    return exam_result(exam, ask_player(rules, player, exam.positions, seed, runner))


def ask_player(
    rules: Rules,
    player: Player,
    positions: Positions,
    seed: int = 0,
    runner: Runner = run_in_threads,
) -> Choices:
    size = _job_size(len(positions) / 2)  # positions differ more in cost than games do
    return ask_players(rules, {"positions": [player]}, positions, runner, size, seed)["positions"][
        0
    ]


def play_matches(
    matches: Mapping[str, Sequence[Match]], runner: Runner, per_job: int = PAIRS_PER_JOB
) -> dict[str, list[Pairs]]:
    return _run_all(matches, lambda name, _, match: match.jobs(name, per_job), runner)


def ask_players(
    rules: Rules,
    players: Mapping[str, Sequence[Player]],
    positions: Positions,
    runner: Runner,
    per_job: int = POSITIONS_PER_JOB,
    seed: int = 0,
) -> dict[str, list[Choices]]:
    cuts = [slice(start, start + per_job) for start in range(0, len(positions), per_job)]

    def jobs(name: str, turn: int, player: Player) -> list[Job]:
        seeds = draw_seeds(np.random.default_rng(seed + turn), len(positions))
        ask = partial(checked_choices, rules, player)
        return [Job(name, partial(ask, positions[cut], seeds[cut]), portable=True) for cut in cuts]

    return _run_all(players, jobs, runner)


class Checkpoint(NamedTuple):
    """One point of a learning curve. Each list has an entry for each training seed."""

    generations: list[Generation]
    pairs: list[Pairs]
    choices: list[Choices]  # empty with no exam


def measure_curve(
    rules: Rules,
    runs: Sequence[Run],
    match_of: Callable[[Player, int], Match],
    runner: Runner,
    exam: Exam | None = None,
    sims: int = 0,
) -> list[Checkpoint]:
    """Each checkpoint plays a match with no search, and sits the exam with `sims`.

    `runs` are one method's, and `match_of` is told which of them the player comes from.
    """
    saved = [list(alike) for alike in zip(*(run.saved_generations() for run in runs), strict=True)]
    models = {
        f"checkpoint {runs[0].method} {first.number}": [
            Model(run.checkpoint(first.number), rules) for run in runs
        ]
        for first, *_ in saved
    }
    matches = {
        name: [match_of(net_player(model, 0), turn) for turn, model in enumerate(by_seed)]
        for name, by_seed in models.items()
    }
    pairs, choices = play_matches(matches, runner), {}
    if exam:
        players = {name: [net_player(model, sims) for model in models[name]] for name in models}
        choices = ask_players(rules, players, exam.positions, runner)
    return [
        Checkpoint(generations, pairs[name], choices.get(name, []))
        for name, generations in zip(models, saved, strict=True)
    ]


def model_player(rules: Rules, folder: Path, sims: int) -> Player:
    return net_player(Model(folder, rules), sims)


def _run_all(
    groups: Mapping[str, Sequence[Any]], jobs: Callable[[str, int, Any], list[Job]], runner: Runner
) -> dict[str, list[Any]]:
    queue = {
        (name, turn): jobs(name, turn, one)
        for name, group in groups.items()
        for turn, one in enumerate(group)
    }
    results = run_groups(runner, queue)
    return {name: [results[name, turn] for turn in range(len(groups[name]))] for name in groups}


def _job_size(items: float) -> int:
    """For work that runs alone: large enough to batch well, and small enough to fill every core."""
    return min(256, max(1, int(-(-items // worker_count()))))
