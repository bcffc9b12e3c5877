"""From a player's name to the player."""

from collections.abc import Callable

from inarow.game.rules import Rules
from inarow.network.find import FindModel, find_model
from inarow.network.model import Model
from inarow.players.base import Player
from inarow.players.heuristic import HeuristicPlayer
from inarow.players.lookahead import LookaheadPlayer
from inarow.players.mcts import MctsPlayer
from inarow.players.minimax import MinimaxPlayer
from inarow.players.names import parse_player
from inarow.players.net import net_player
from inarow.players.own import OwnPlayer
from inarow.players.perfect import PerfectPlayer
from inarow.players.simple import BasicPlayer, FixedPlayer, RandomPlayer

_BUILT_IN: dict[str, Callable[..., Player]] = {
    "random": RandomPlayer,
    "fixed": FixedPlayer,
    "basic": BasicPlayer,
    "heuristic": HeuristicPlayer,
    "minimax": MinimaxPlayer,
    "mcts": MctsPlayer,
    "perfect": PerfectPlayer,
    "python": OwnPlayer,
    "net": lambda rules, model, sims: net_player(model, sims),
    "lookahead": LookaheadPlayer,
}


def make_player(rules: Rules, name: str, find: FindModel = find_model) -> Player:
    kind, options = parse_player(name)
    if "model" in options:
        options["model"] = Model(find(rules, options["model"]), rules)
    return _BUILT_IN[kind](rules, **options)
