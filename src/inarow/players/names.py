"""The names that users type for players, such as `minimax:depth=4`."""

import re
from typing import Any, NamedTuple

from inarow.support.errors import InputError

SIMS = 600  # of `net`, unless it says otherwise
MOST_SIMS = 1_000_000
MOST_DEPTH = 42
IMPORT_PATH = r"\w+(\.\w+)*:\w+"

# Each kind's options, with their defaults.
KINDS: dict[str, dict[str, Any]] = {
    "random": {},
    "fixed": {},
    "basic": {},
    "heuristic": {},
    "minimax": {"depth": 4},
    "mcts": {"sims": 1000},
    "perfect": {"exact": True, "book": True},
    "net": {"model": "champion", "sims": SIMS},
    "lookahead": {"model": "champion", "depth": 2},
    "python": {},  # and an import path
}
_RANGES = {
    ("minimax", "depth"): range(1, MOST_DEPTH + 1),
    ("lookahead", "depth"): range(1, MOST_DEPTH + 1),
    ("mcts", "sims"): range(1, MOST_SIMS + 1),
    ("net", "sims"): range(MOST_SIMS + 1),
}
# A comma starts the next option only before `name=`, so that a model's path may hold one.
_NEXT_OPTION = re.compile(r",(?=\s*\w+\s*=)")


class PlayerName(NamedTuple):
    kind: str
    options: dict[str, Any]


def parse_player(text: str) -> PlayerName:
    kind, _, rest = (part.strip() for part in text.partition(":"))
    kind = kind.lower()
    if kind not in KINDS:
        raise InputError(f"unknown player {text!r}: choose from {', '.join(KINDS)}")
    if kind == "python":
        if not re.fullmatch(IMPORT_PATH, rest):
            raise InputError(f"player {text!r}: name a function, as in python:my_players:greedy")
        return PlayerName(kind, {"function": rest})
    given: dict[str, Any] = {}
    for option in _NEXT_OPTION.split(rest) if rest else []:
        key, _, value = (part.strip() for part in option.partition("="))
        key = key.lower()
        if key not in KINDS[kind]:
            known = " and ".join(KINDS[kind]) or "none"
            raise InputError(f"player {text!r}: {key!r} is not an option; {kind} takes {known}")
        if key in given:
            raise InputError(f"player {text!r}: {key} is given twice")
        given[key] = _parse_value(text, kind, key, value)
    return PlayerName(kind, KINDS[kind] | given)


def _parse_value(text: str, kind: str, key: str, value: str) -> Any:
    if allowed := _RANGES.get((kind, key)):
        if re.fullmatch(r"\d{1,9}(_\d{3}){0,2}", value) and int(value) in allowed:
            return int(value)
        wanted = f"a whole number from {allowed[0]} to {allowed[-1]:,}"
    elif isinstance(KINDS[kind][key], bool):
        if value.lower() in ("true", "false"):
            return value.lower() == "true"
        wanted = "true or false"
    elif value:
        return value
    else:
        wanted = "a model folder, an MLflow URI or `champion`"
    raise InputError(f"player {text!r}: {key} must be {wanted}, not {value!r}")
