"""From a player's name to the player."""

import math
from typing import Any

from inarow.game.rules import Rules
from inarow.network.model import FindModel, Model, find_model
from inarow.players import classic, engine, heuristic, lookahead, net, own
from inarow.players.base import Player
from inarow.players.registry import KINDS, most_sims, parse_player
from inarow.players.timed import TimedPlayer

# Imported outright, so that the code hash of whatever makes players covers them.
_MODULES = {module.__name__: module for module in (classic, engine, heuristic, lookahead, net, own)}


def make_player(rules: Rules, name: str, find: FindModel = find_model) -> Player:
    kind, options = parse_player(name)
    if options.get("ms") and kind != "engine":
        return make_timed_player(rules, name, find)
    return _make(rules, kind, options, find)


def make_timed_player(rules: Rules, name: str, find: FindModel = find_model) -> TimedPlayer:
    """Its simulations or depth, unless the name gives them, are the most that the board allows."""
    sims, depth = {"sims": most_sims(rules)}, {"depth": classic.most_depth(rules)}
    most = {"net": sims, "mcts": sims, "minimax": depth}.get(parse_player(name).kind, {})
    kind, options = parse_player(name, **most)
    ms = options.get("ms") or math.inf
    return TimedPlayer(_make(rules, kind, options, find), ms)


def _make(rules: Rules, kind: str, options: dict[str, Any], find: FindModel) -> Player:
    if kind != "engine":  # which keeps to its own time
        options.pop("ms", None)
    if "model" in options:
        options["model"] = Model(find(rules, options["model"]), rules)
    module, constructor = KINDS[kind].constructor.split(".")
    return getattr(_MODULES[f"{__package__}.{module}"], constructor)(rules, **options)
