"""What a study found: as `inarow study --json` prints it, and for people to read."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Literal

from pydantic import BaseModel

from inarow.evaluation.statistics import Interval, interval_text


class Estimate(BaseModel):
    """The interval is at 95%, and covers the luck of the games and of the training seeds."""

    value: float
    interval: Interval
    by_seed: list[float]
    games: int
    distinct_games: int | None = None  # not counted for games of training
    measure: str = ""  # wins, draws, losses or score, or a metric of training
    of: str = ""  # the pairing or the method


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
    unfinished: str | None = None  # the one that went on well beyond that effort


class Standings(BaseModel):
    name: str
    curves: dict[str, list[Point]]
    leads: list[Lead]


class Results(BaseModel):
    format: Literal[1] = 1
    study: str
    title: str
    is_bundled: bool = True  # only then are its methods "as published" and "our best form"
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
        lines += ["", *_finding(finding, results.is_bundled)]
    for race in results.races:
        lines += ["", race.name]
        lines += _rows([(method, points[-1].score) for method, points in race.curves.items()])
        lines += map(_lead, race.leads)
    lines += ["", "Training, for each seed"] * bool(results.training)
    lines += [
        f"  {method}: {cost.games:,} games in {fmean(cost.wall_seconds):.0f} s, "
        f"{fmean(cost.cpu_seconds):.0f} CPU seconds; first model in {cost.models[0]}"
        for method, cost in results.training.items()
    ]
    return "\n".join([*lines, *(f"Drew {file}" for file in results.plots)])


def _finding(finding: Finding, is_bundled: bool) -> list[str]:
    published = "" if finding.published is None else f" (published: {100 * finding.published:g}%)"
    forms = {"as published": finding.as_published, "our best form": finding.best}
    rows = _rows([(form if is_bundled else one.of, one) for form, one in forms.items() if one])
    lines = [finding.name + published, *rows]
    if finding.best and finding.target is not None:
        lines[-1] += (
            f"; target {100 * finding.target:g}% {'met' if finding.target_met else 'MISSED'}"
        )
    return lines


def _rows(labelled: list[tuple[str, Estimate]]) -> Iterator[str]:
    width = max([18, *(len(label) for label, _ in labelled)])
    for label, found in labelled:
        distinct = f", {found.distinct_games:,} distinct" if found.distinct_games else ""
        share = f"{found.measure} {found.value:6.1%} ({interval_text(found.interval, '.1%')})"
        yield f"  {label:{width}} {share} in {found.games:,} games{distinct}"


def _lead(lead: Lead) -> str:
    unit = "games" if lead.effort == "games" else "CPU seconds"
    since = "throughout" if lead.since is None else f"since {float(f'{lead.since:.2g}'):,.10g}"
    doubt = "" if lead.is_clear else ", but not clearly"
    doubt += f"; {lead.unfinished} is unfinished there" if lead.unfinished else ""
    return f"  at {lead.until:,.0f} {unit}, {lead.ahead} leads {lead.behind} ({since}){doubt}"
