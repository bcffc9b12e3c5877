"""How methods fare as training goes on: in their own games, and checkpoint by checkpoint."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from inarow.data.runs import Run
from inarow.evaluation.statistics import across_seeds, wilson_interval, within_unit
from inarow.network.model import Model
from inarow.players.net import net_player
from inarow.study.cast import Cast
from inarow.study.matches import estimate, match_jobs
from inarow.study.results import Estimate, Finding, Lead, Point, Standings
from inarow.study.settings import Curve, Race
from inarow.support.errors import InputError
from inarow.support.jobs import Runner, run_groups

SPANS = 20  # a running mean covers one of so many parts of the run


def metric_of(runs: list[Run], metric: str) -> NDArray[np.float64]:
    """Shape (seeds, generations)."""
    rows = [[g.metrics for g in run.history().generations[1:]] for run in runs]
    if metric not in rows[0][0]:
        raise InputError(f"{runs[0].method} has no metric {metric}, only {', '.join(rows[0][0])}")
    return np.array([[metrics.get(metric, np.nan) for metrics in row] for row in rows])


def span_of(generations: int) -> int:
    return max(1, generations // SPANS)


def curve_findings(cast: Cast, curve: Curve) -> list[Finding]:
    def mean(method: str | None, at_start: bool) -> Estimate | None:
        if not method:
            return None
        values = metric_of(cast.runs[method], curve.metrics[0])
        span = span_of(values.shape[1])
        means = (values[:, :span] if at_start else values[:, -span:]).mean(axis=1)
        games = len(means) * span * cast.study.methods[method].games
        interval = across_seeds(wilson_interval(means.mean(), games), means.tolist())
        return Estimate(
            value=means.mean(), interval=within_unit(interval), by_seed=means.tolist(), games=games
        )

    return [
        Finding(
            name=f"{curve.name}, {end} twentieth",
            published=published,
            as_published=mean(curve.as_published, end == "first"),
            best=mean(curve.best, end == "first"),
        )
        for end, published in zip(("first", "last"), curve.published or [], strict=False)
    ]


def run_race(cast: Cast, race: Race, runner: Runner) -> Standings:
    curves = {method: _checkpoint_scores(cast, race, method, runner) for method in race.methods}
    first, *others = race.methods
    leads = [
        lead_of({name: curves[name] for name in (first, other)}, effort)
        for other in others
        for effort in ("games", "cpu_seconds")
    ]
    return Standings(name=race.name, curves=curves, leads=leads)


def _checkpoint_scores(cast: Cast, race: Race, method: str, runner: Runner) -> list[Point]:
    runs, jobs = cast.runs[method], {}
    saved = [run.saved_generations() for run in runs]
    for turn, run in enumerate(runs):
        opponent = cast.player(race.opponent, turn)
        for number in (generation.number for generation in saved[turn]):
            player = net_player(Model(run.checkpoint(number), cast.rules), 0)
            name = f"{method} {number} against {race.opponent}"
            jobs[number, turn] = match_jobs(cast.rules, name, player, opponent, race, turn)
    played = run_groups(runner, jobs)
    return [
        Point(
            games=alike[0].games,
            cpu_seconds=np.mean([generation.cpu_seconds for generation in alike]),
            score=estimate([played[alike[0].number, t] for t in range(len(runs))], race, "score"),
        )
        for alike in zip(*saved, strict=True)
    ]


def lead_of(two: dict[str, list[Point]], effort: Literal["games", "cpu_seconds"]) -> Lead:
    """Joins each curve's points with straight lines. Before the first trained ones is no race."""
    spent = {name: [getattr(point, effort) for point in curve] for name, curve in two.items()}
    until = min(efforts[-1] for efforts in spent.values())
    start = min(until, max(efforts[1] for efforts in spent.values()))
    grid = np.unique(np.clip(np.concatenate(list(spent.values())), start, until))

    def on_grid(name: str) -> list[NDArray[np.float64]]:
        rows = [(point.score.value, *point.score.interval) for point in two[name]]
        return [np.interp(grid, spent[name], column) for column in np.transpose(rows)]

    behind, ahead = sorted(two, key=lambda name: on_grid(name)[0][-1])
    (ours, our_low, _), (theirs, _, their_high) = on_grid(ahead), on_grid(behind)
    gap, since = ours - theirs, None
    if (gap < 0).any():
        last = np.flatnonzero(gap < 0)[-1]
        since = float(np.interp(0, gap[last : last + 2], grid[last : last + 2]))
    is_clear = bool(our_low[-1] > their_high[-1])
    return Lead(
        effort=effort, ahead=ahead, behind=behind, since=since, until=until, is_clear=is_clear
    )
