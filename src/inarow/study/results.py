"""What a study found: as `inarow study --json` prints it, and for people to read."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Literal

from pydantic import BaseModel

from inarow.evaluation.statistics import Interval


class Estimate(BaseModel):
    """The interval is at 95%, and covers the luck of the games and of the training seeds."""

    value: float
    interval: Interval
    by_seed: list[float]
    games: int
    distinct_games: int | None = None  # not counted for games of training


class Finding(BaseModel):
    name: str
    published: float | None
    as_published: Estimate | None
    best: Estimate | None
    target: float | None = None
    target_met: bool | None = None


class Cost(BaseModel):
    """Of training one method, for each seed."""

    games: int
    cpu_seconds: list[float]
    wall_seconds: list[float]
    models: list[Path]


class Point(BaseModel):
    games: float
    cpu_seconds: float
    score: Estimate


class Lead(BaseModel):
    """Which of two methods is ahead at the greatest effort that both have spent."""

    effort: Literal["games", "cpu_seconds"]
    ahead: str
    behind: str
    since: float | None  # where their curves last cross, if they do
    until: float
    is_clear: bool  # whether their intervals are apart at the end


class Standings(BaseModel):
    name: str
    curves: dict[str, list[Point]]
    leads: list[Lead]


class Results(BaseModel):
    format: Literal[1] = 1
    study: str
    title: str
    seeds: list[int]
    findings: list[Finding]
    races: list[Standings]
    training: dict[str, Cost]
    plots: list[Path]

    def figures(self) -> dict[str, float]:
        """Every finding's numbers, each under a name of its own."""
        figures = {}
        for finding in self.findings:
            if finding.published is not None:
                figures[f"{finding.name}/published"] = finding.published
            for row, found in (("as published", finding.as_published), ("best", finding.best)):
                if found:
                    names = (f"{finding.name}/{row}{end}" for end in ("", " low", " high"))
                    figures |= dict(zip(names, (found.value, *found.interval), strict=True))
        return figures


def describe(results: Results) -> str:
    seeds = ", ".join(map(str, results.seeds))
    lines = [results.title, f"95% intervals cover the games and the training seeds ({seeds})."]
    for finding in results.findings:
        lines += ["", *_finding(finding)]
    for race in results.races:
        lines += ["", race.name]
        lines += [_row(method, points[-1].score) for method, points in race.curves.items()]
        lines += map(_lead, race.leads)
    lines += ["", "Training, for each seed"] * bool(results.training)
    lines += [
        f"  {method}: {cost.games:,} games in {fmean(cost.wall_seconds):.0f} s, "
        f"{fmean(cost.cpu_seconds):.0f} CPU seconds; first model in {cost.models[0]}"
        for method, cost in results.training.items()
    ]
    return "\n".join([*lines, *(f"Drew {file}" for file in results.plots)])


def _finding(finding: Finding) -> Iterator[str]:
    published = "" if finding.published is None else f" (published: {100 * finding.published:g}%)"
    yield finding.name + published
    if finding.as_published:
        yield _row("as published", finding.as_published)
    if finding.best and finding.target is not None:
        verdict = "met" if finding.target_met else "MISSED"
        yield f"{_row('our best form', finding.best)}; target {100 * finding.target:g}% {verdict}"
    elif finding.best:
        yield _row("our best form", finding.best)


def _row(label: str, found: Estimate) -> str:
    low, high = found.interval
    distinct = f", {found.distinct_games:,} distinct" if found.distinct_games else ""
    share = f"{found.value:6.1%} ({low:.1%} to {high:.1%})"
    return f"  {label:18} {share} of {found.games:,} games{distinct}"


def _lead(lead: Lead) -> str:
    unit = "games" if lead.effort == "games" else "CPU seconds"
    since = "throughout" if lead.since is None else f"since {float(f'{lead.since:.2g}'):,.10g}"
    doubt = "" if lead.is_clear else ", but not clearly"
    return f"  at {lead.until:,.0f} {unit}, {lead.ahead} leads {lead.behind} ({since}){doubt}"
