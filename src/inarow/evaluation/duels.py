"""Each two methods against each other, at the CPU time that the cheaper one took."""

from itertools import combinations, product
from pathlib import Path
from statistics import fmean

import numpy as np

from inarow.data.runs import Run
from inarow.evaluation.arena import match_result
from inarow.evaluation.lineup import Lineup
from inarow.evaluation.results import MODES, Duel, Mode
from inarow.support.jobs import Job, Runner, run_groups

SLICES = 10


def play_duels(lineup: Lineup, runner: Runner) -> list[Duel]:
    jobs, duels = {}, list(product(combinations(lineup.runs, 2), MODES))
    for (a, b), mode in duels:
        for turn, runs in enumerate(zip(lineup.runs[a], lineup.runs[b], strict=True)):
            jobs[a, b, mode, turn] = _jobs(lineup, *runs, mode, turn)
    results = run_groups(runner, jobs)
    return [
        Duel(
            a=a,
            b=b,
            mode=mode,
            cpu_seconds=fmean(map(_budget, lineup.runs[a], lineup.runs[b])),
            result=match_result(*(results[a, b, mode, t] for t in range(len(lineup.seeds)))),
        )
        for (a, b), mode in duels
    ]


def checkpoints_at(run: Run, cpu_seconds: float, slices: int) -> list[Path]:
    """A checkpoint for each slice of a match, such that their mean CPU time is the one given.

    Hardly ever was one saved at just that time, so the two on either side share the games.
    """
    saved = run.saved_generations()
    place = np.interp(cpu_seconds, [g.cpu_seconds for g in saved], range(len(saved)))
    return [run.checkpoint(saved[int(place + (i + 0.5) / slices)].number) for i in range(slices)]


def _budget(*runs: Run) -> float:
    return min(run.history().generations[-1].cpu_seconds for run in runs)


def _jobs(lineup: Lineup, a: Run, b: Run, mode: Mode, turn: int) -> list[Job]:
    games, name = lineup.settings.verdict_games, f"duel {a.method} against {b.method} ({mode})"
    size = -(-games // (2 * SLICES))
    slices = -(-games // (2 * size))
    models = zip(*(checkpoints_at(run, _budget(a, b), slices) for run in (a, b)), strict=True)
    return [
        lineup.match(lineup.player(ours, mode), lineup.player(theirs, mode), games, turn).jobs(
            name, size
        )[i]
        for i, (ours, theirs) in enumerate(models)
    ]
