"""Which method is best, in plain words."""

from typing import NamedTuple

from inarow.evaluation.results import Duel, Evaluation, Mode


class Verdict(NamedTuple):
    winner: str | None
    headline: str
    evidence: list[str]


def verdict(evaluation: Evaluation, mode: Mode = "search") -> Verdict:
    """A method wins only if its interval against every other lies above an even score."""
    methods, duels = list(evaluation.methods), [d for d in evaluation.duels if d.mode == mode]
    if len(methods) == 1:
        return Verdict(None, f"{methods[0]} is the only method, so there is no comparison.", [])
    clear = [_ranked(duel) for duel in duels if _is_clear(duel)]
    beaten = {name: sum(winner == name for winner, _ in clear) for name in methods}
    evidence = [_sentence(duel) for duel in duels]
    best = max(methods, key=lambda name: beaten[name])
    if beaten[best] == len(methods) - 1:
        return Verdict(best, f"At equal CPU time, {best} trains the strongest player.", evidence)
    unbeaten = [name for name in methods if name not in {loser for _, loser in clear}]
    # The rivals are the unbeaten methods, and all that none of those has beaten.
    *most, last = (n for n in methods if not any((rival, n) in clear for rival in unbeaten))
    headline = f"At equal CPU time it is too close to call between {', '.join(most)} and {last}."
    return Verdict(None, headline, evidence)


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


def _is_clear(duel: Duel) -> bool:
    low, high = duel.result.score_interval
    return low > 0.5 or high < 0.5


def _ranked(duel: Duel) -> tuple[str, str]:
    return (duel.a, duel.b) if duel.result.score >= 0.5 else (duel.b, duel.a)


def _sentence(duel: Duel) -> str:
    ahead, behind = _ranked(duel)
    result = duel.result
    score, low, high = (
        share if ahead == duel.a else 1 - share for share in (result.score, *result.score_interval)
    )
    claim = (
        f"{ahead} beats {behind}"
        if _is_clear(duel)
        else f"{ahead} and {behind} are too close to call"
    )
    return (
        f"{claim}: {ahead} scores {score:.1%} ({min(low, high):.1%} to {max(low, high):.1%}), "
        f"or {abs(result.elo):+.0f} Elo, in {result.games:,} games "
        f"after {duel.cpu_seconds:,.0f} CPU seconds each."
    )
