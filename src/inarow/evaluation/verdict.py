"""Which method is best, in plain words.

Only finished models count. One that is stopped halfway is at a disadvantage, since its learning
rate has not yet fallen.
"""

from itertools import product
from statistics import median_high
from typing import NamedTuple

from inarow.evaluation.arena import MatchResult
from inarow.evaluation.results import (
    MODES,
    UNTRAINED,
    Duel,
    Evaluation,
    Mode,
    entrant,
)
from inarow.evaluation.standing import is_clear, is_no_better, not_beaten, plain_rating
from inarow.evaluation.statistics import interval_text
from inarow.settings.schema import LEAST_BUDGET

EQUAL_COST = 1.15  # the largest ratio of CPU times that counts as equal


class Verdict(NamedTuple):
    winner: str | None
    headline: str
    evidence: list[str]


def verdict(evaluation: Evaluation, mode: Mode = "search") -> Verdict:
    """A method wins only if its interval against every other lies above an even score."""
    methods, duels = list(evaluation.methods), [d for d in evaluation.duels if d.mode == mode]
    if len(methods) == 1:
        searching, alone = (plain_rating(evaluation, methods[0], one) for one in MODES)
        headline = f"{methods[0]} is the only method. With search it rates {searching}."
        return Verdict(None, headline, [f"With no search it rates {alone}."])
    clear = [_ranked(duel) for duel in duels if is_clear(duel.result)]
    beaten = {name: sum(winner == name for winner, _ in clear) for name in methods}
    evidence, gap = [_sentence(evaluation, duel) for duel in duels], _cost_gap(evaluation)
    start = f"The costs differ: {gap}. Of the finished models" if gap else "At equal CPU time"
    best = max(methods, key=lambda name: beaten[name])
    if beaten[best] == len(methods) - 1:
        claim = "is the strongest" if gap else "trains the strongest player"
        return Verdict(best, f"{start}, {best} {claim}.", evidence)
    unbeaten = [name for name in methods if name not in {loser for _, loser in clear}]
    # The rivals are the unbeaten methods, and all that none of those has beaten.
    rivals = [n for n in methods if not any((rival, n) in clear for rival in unbeaten)]
    return Verdict(None, f"{start} it is too close to call between {_listed(rivals)}.", evidence)


def cautions(evaluation: Evaluation) -> list[str]:
    """What a reader must know before trusting the verdict."""
    lines = [_equal_cost_advice(evaluation)] if _cost_gap(evaluation) else []
    searching, alone = (verdict(evaluation, mode).winner for mode in MODES)
    if alone and alone != searching:
        lines.append(f"With no search, {alone} is the strongest.")
    for method, mode in product(evaluation.methods, MODES):
        name, doubts = entrant(method, mode), not_beaten(evaluation, method, mode)
        if no_better := [_against(b, r) for b, r in doubts.items() if is_no_better(r)]:
            lines.append(f"{name} is no better than {_listed(no_better, 'or')}.")
        if unsure := [_against(b, r) for b, r in doubts.items() if not is_no_better(r)]:
            lines.append(f"{name} is not clearly better than {_listed(unsure, 'or')}.")
    return lines


def verdict_text(evaluation: Evaluation) -> str:
    _, headline, evidence = verdict(evaluation)
    return "\n".join([headline, *(f"  {line}" for line in evidence), *cautions(evaluation)])


def seed_note(evaluation: Evaluation) -> str:
    if len(evaluation.seeds) > 1:
        return (
            f"Intervals are at 95%, and cover both the luck of the games and the variation between "
            f"{len(evaluation.seeds)} training seeds."
        )
    return (
        "Intervals are at 95%. They come from one training seed, so they do not cover seed-to-seed "
        "variation: list several seeds in params.yaml to add that."
    )


def _cost_gap(evaluation: Evaluation) -> str | None:
    costs = sorted((found.cpu_seconds, name) for name, found in evaluation.methods.items())
    (least, cheapest), (most, dearest) = costs[0], costs[-1]
    if most <= EQUAL_COST * least:
        return None
    if most < 2 * least:
        return f"{dearest} took {most / least - 1:.0%} more CPU time than {cheapest}"
    return f"{dearest} took {most / least:.1f} times the CPU time of {cheapest}"


def _equal_cost_advice(evaluation: Evaluation) -> str:
    usual = median_high(found.cpu_seconds for found in evaluation.methods.values())
    seconds = max(LEAST_BUDGET, int(float(f"{usual:.2g}")))
    return (
        f"For an answer at equal cost, set `cpu_seconds: {seconds}` in params.yaml, and run again."
    )


def _ranked(duel: Duel) -> tuple[str, str]:
    return (duel.a, duel.b) if duel.result.score >= 0.5 else (duel.b, duel.a)


def _sentence(evaluation: Evaluation, duel: Duel) -> str:
    ahead, behind = _ranked(duel)
    result = duel.result
    score, *ends = (
        share if ahead == duel.a else 1 - share for share in (result.score, *result.score_interval)
    )
    claim = (
        f"{ahead} beats {behind}"
        if is_clear(result)
        else f"{ahead} and {behind} are too close to call"
    )
    ours, theirs = (_seconds(evaluation.methods[name].cpu_seconds) for name in (ahead, behind))
    return (
        f"{claim}: {ahead} scores {score:.1%} ({interval_text((min(ends), max(ends)), '.1%')}), "
        f"or {abs(result.elo):+.0f} Elo, in {result.games:,} games, "
        f"after {ours} CPU seconds of training against {theirs}."
    )


def _against(rival: str, result: MatchResult) -> str:
    name = "its untrained control" if rival == UNTRAINED else f"the rule player {rival}"
    return f"{name} (it scores {result.score:.0%} in {result.games:,} games)"


def _seconds(seconds: float) -> str:
    return f"{seconds:,.0f}" if seconds >= 10 else f"{seconds:.2g}"


def _listed(words: list[str], joint: str = "and") -> str:
    *most, last = words
    return f"{', '.join(most)} {joint} {last}" if most else last
