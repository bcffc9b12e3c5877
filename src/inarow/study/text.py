"""A study's results, for people to read."""

from collections.abc import Iterator
from statistics import fmean

from inarow.study.results import Estimate, Finding, Lead, Results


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
