"""Every kind of player, and the names that users type for them, such as `minimax:depth=4`.

Settings import this to check names. It imports no player, so that a stage's code hash covers only
the players that it uses. factory.py makes them.
"""

import re
from typing import Any, NamedTuple

from inarow.game.rules import Rules, name_of
from inarow.support.errors import InputError

SIMS = 600  # of `net`, unless it says otherwise
MOST_SIMS = 1_000_000
MOST_DEPTH = 42
MOST_EDGES = 25_000_000  # in one tree, which takes about a gigabyte
IMPORT_PATH = r"\w+(\.\w+)*:\w+"


class Option(NamedTuple):
    default: Any
    allowed: range | None = None  # for a number; a board may allow less


class Kind:
    def __init__(self, constructor: str, **options: Option) -> None:
        """The constructor, in this package, takes the rules and the options, with models loaded."""
        self.constructor, self.options = constructor, options
        self.defaults = {name: option.default for name, option in options.items()}


_MODEL, _DEPTHS = Option("champion"), range(1, MOST_DEPTH + 1)
_MS = Option(0, range(1, 10**8 + 1))  # a move's limit in time; by default none
_NODES = Option(0, range(10**12 + 1))  # 0 stands for the board's usual limit
KINDS = {
    "random": Kind("classic.RandomPlayer"),
    "fixed": Kind("classic.FixedPlayer"),
    "basic": Kind("classic.BasicPlayer"),
    "heuristic": Kind("heuristic.HeuristicPlayer"),
    "minimax": Kind("classic.MinimaxPlayer", depth=Option(4, _DEPTHS), ms=_MS),
    "mcts": Kind("classic.MctsPlayer", sims=Option(1000, range(1, MOST_SIMS + 1)), ms=_MS),
    "perfect": Kind("classic.PerfectPlayer", exact=Option(True), book=Option(True), nodes=_NODES),
    "net": Kind("net.named_net", model=_MODEL, sims=Option(SIMS, range(MOST_SIMS + 1)), ms=_MS),
    "lookahead": Kind("lookahead.LookaheadPlayer", model=_MODEL, depth=Option(2, _DEPTHS)),
    "engine": Kind(
        "engine.EnginePlayer", command=Option(""), nodes=Option(0, range(1, 10**9)), ms=_MS
    ),
    "python": Kind("own.OwnPlayer"),  # takes an import path in place of options
}
# A comma starts the next option only before `name=`, so that a model's path may hold one.
_NEXT_OPTION = re.compile(r",(?=\s*\w+\s*=)")
# In a command it does not do so between quotes either.
_ENGINE_OPTION = re.compile(rf"""(?:"[^"]*"|'[^']*'|(?!{_NEXT_OPTION.pattern}).)+""", re.DOTALL)


class PlayerName(NamedTuple):
    kind: str
    options: dict[str, Any]


def parse_player(text: str, **defaults: Any) -> PlayerName:
    """`defaults` take the place of the kind's own."""
    kind, _, rest = (part.strip() for part in text.partition(":"))
    kind = kind.lower()
    if kind not in KINDS:
        raise InputError(f"unknown player {text!r}: choose from {', '.join(KINDS)}")
    if kind == "python":
        if not re.fullmatch(IMPORT_PATH, rest):
            raise InputError(f"player {text!r}: name a function, as in python:my_players:greedy")
        return PlayerName(kind, {"function": rest})
    given: dict[str, Any] = {}
    split = _ENGINE_OPTION.findall if kind == "engine" else _NEXT_OPTION.split
    for option in split(rest) if rest else []:
        key, _, value = (part.strip() for part in option.partition("="))
        key = key.lower()
        if key not in KINDS[kind].defaults:
            known = ", ".join(KINDS[kind].defaults) or "none"
            raise InputError(f"player {text!r}: {key!r} is not an option; {kind} takes {known}")
        if key in given:
            raise InputError(f"player {text!r}: {key} is given twice")
        given[key] = _parse_value(text, kind, key, value)
    if kind == "engine" and "command" not in given:
        raise InputError(f"player {text!r}: name a program, as in engine:command=./pbrain-mine")
    return PlayerName(kind, KINDS[kind].defaults | defaults | given)


def _parse_value(text: str, kind: str, key: str, value: str) -> Any:
    default, allowed = KINDS[kind].options[key]
    if allowed:
        if re.fullmatch(r"\d{1,13}(_\d{3}){0,4}", value) and int(value) in allowed:
            return int(value)
        wanted = f"a whole number from {allowed[0]} to {allowed[-1]:,}"
    elif isinstance(default, bool):
        if value.lower() in ("true", "false"):
            return value.lower() == "true"
        wanted = "true or false"
    elif value:
        return value
    elif key == "command":
        wanted = "a program and its arguments"
    else:
        wanted = "a model folder, an MLflow URI or `champion`"
    raise InputError(f"player {text!r}: {key} must be {wanted}, not {value!r}")


def most_sims(rules: Rules) -> int:
    return min(MOST_SIMS, MOST_EDGES // rules.moves)


def check_sims(rules: Rules, sims: int) -> None:
    if sims > (most := most_sims(rules)):
        raise InputError(f"on {name_of(rules)}, sims is at most {most:,}, not {sims:,}")
