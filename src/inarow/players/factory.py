"""From a player's name to the player."""

from inarow.game.rules import Rules
from inarow.network.model import FindModel, Model, find_model
from inarow.players import classic, heuristic, lookahead, net, own
from inarow.players.base import Player
from inarow.players.registry import KINDS, parse_player

# Imported outright, so that the code hash of whatever makes players covers them.
_MODULES = {module.__name__: module for module in (classic, heuristic, lookahead, net, own)}


def make_player(rules: Rules, name: str, find: FindModel = find_model) -> Player:
    kind, options = parse_player(name)
    if "model" in options:
        options["model"] = Model(find(rules, options["model"]), rules)
    module, constructor = KINDS[kind].constructor.split(".")
    return getattr(_MODULES[f"{__package__}.{module}"], constructor)(rules, **options)
