"""How good one finished model is, in plain words: beside the opponents and its control."""

from inarow.evaluation.arena import MatchResult
from inarow.evaluation.results import UNTRAINED, Evaluation, Mode, entrant
from inarow.players.registry import parse_player

RULE_PLAYERS = ("random", "basic", "heuristic")  # which neither search nor learn
LEVEL = 0.1  # an unclear score further from even than this only shows that the games were few


def is_clear(result: MatchResult) -> bool:
    low, high = result.score_interval
    return low > 0.5 or high < 0.5


def is_no_better(result: MatchResult) -> bool:
    return result.score < 0.5 or _is_level(result)


def _is_level(result: MatchResult) -> bool:
    return not is_clear(result) and abs(result.score - 0.5) < LEVEL


def not_beaten(evaluation: Evaluation, method: str, mode: Mode) -> dict[str, MatchResult]:
    """Of its untrained control and the rule players, those that it has not clearly beaten."""
    met = evaluation.results_of(entrant(method, mode))
    results = {UNTRAINED: evaluation.methods[method].against_untrained.get(mode)}
    results |= {name: met.get(name) for name in RULE_PLAYERS}
    return {name: r for name, r in results.items() if r and r.score_interval[0] <= 0.5}


def plain_rating(evaluation: Evaluation, method: str, mode: Mode) -> str:
    """Such as "between minimax at depths 4 and 6". It goes by the model's own matches."""
    met = evaluation.results_of(entrant(method, mode))
    rivals = {entrant(other, mode) for other in evaluation.methods}
    ladder = sorted((n for n in met if n not in rivals), key=lambda n: evaluation.ratings[n].elo)
    if level := [name for name in ladder if _is_level(met[name])]:
        return f"about level with {_plain(min(level, key=lambda n: abs(met[n].score - 0.5)))}"
    beaten = next((i for i, name in enumerate(ladder) if met[name].score < 0.5), len(ladder))
    if not beaten:
        return f"below {_plain(ladder[0])}, the weakest opponent"
    if beaten == len(ladder):
        return f"above {_plain(ladder[-1])}, the strongest opponent"
    below, above = ladder[beaten - 1 : beaten + 1]
    if _depth(below) and _depth(above):
        return f"between minimax at depths {_depth(below)} and {_depth(above)}"
    return f"between {_plain(below)} and {_plain(above)}"


def _plain(name: str) -> str:
    return f"minimax at depth {_depth(name)}" if _depth(name) else name


def _depth(name: str) -> int | None:
    kind, options = parse_player(name)
    return options["depth"] if kind == "minimax" and not options["ms"] else None
