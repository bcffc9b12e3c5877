"""What a study found. `inarow study --json` prints this."""

from pathlib import Path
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
