"""What the network, its search and the solver make of a position or a whole game."""

import numpy as np

from inarow.game.board import Board, move_name
from inarow.game.positions import Floats, Positions
from inarow.network.model import Model
from inarow.players.base import Player
from inarow.players.casual import ask, quick_depths
from inarow.players.factory import make_player
from inarow.players.net import net_player
from inarow.players.registry import SIMS
from inarow.search.puct import SearchSettings, search
from inarow.search.solver import has_solver
from inarow.search.tree import new_cache
from inarow.support.errors import InputError
from inarow.web.views import Json

SOLVER = "perfect:exact=false"
REVIEW_SIMS = 12_000  # for all of a game's positions together
CLEAR = 0.5  # an estimate beyond this counts as a win or a loss


def analysis(transcript: Board, model: Model | None, rng: np.random.Generator) -> Json:
    """Each legal move's prior, value and verdict, for the mover. None where nobody can say."""
    rules, position, best = transcript.rules, transcript.position, None
    columns = dict.fromkeys(("prior", "value", "verdict"), np.full(rules.moves, np.nan))
    if model and not transcript.is_over:
        columns["prior"] = ask(net_player(model, 0), position, rng).scores[0]
        columns["value"] = _search_values(model, position)
        best = move_name(rules, int(ask(net_player(model, SIMS), position, rng).moves[0]))
    if has_solver(rules) and not transcript.is_over:
        columns["verdict"] = ask(make_player(rules, SOLVER), position, rng).scores[0]
    rows = [
        {"move": move_name(rules, move)} | {key: _plain(row[move]) for key, row in columns.items()}
        for move in transcript.legal_actions()
    ]
    return {"moves": rows, "best": best}


def review(transcript: Board, model: Model | None, rng: np.random.Generator) -> Json:
    """Finds the moves after which their player could expect a worse outcome than before."""
    if not transcript.is_over:
        raise InputError("only a finished game can be reviewed")
    choices = ask(_reviewer(transcript, model), transcript.positions[:-1], rng)
    values = np.append(choices.values, 0 if transcript.winner is None else -1)
    before, after = _outcomes(values[:-1]), -_outcomes(values[1:])
    mistakes: list[Json] = [
        {
            "ply": ply,
            "before": int(before[ply]),
            "after": int(after[ply]),
            "better": move_name(transcript.rules, int(choices.moves[ply])),
        }
        for ply, move in enumerate(transcript.actions)
        if after[ply] < before[ply] and move != choices.moves[ply]
    ]
    losing = [m["ply"] for m in mistakes if m["after"] == -1 and m["ply"] % 2 == transcript.turn]
    return {
        "exact": has_solver(transcript.rules),
        # For the first player, before each move and at the end.
        "values": (values * (-1) ** np.arange(len(values))).round(3).tolist(),
        "mistakes": mistakes,
        "lostAt": losing[-1] if losing and transcript.winner is not None else None,
    }


def _search_values(model: Model, position: Positions) -> Floats:
    """The mean outcome below each move, or NaN if the search never looked at it."""
    rules = model.rules
    found = search(rules, SearchSettings(SIMS), model.evaluate, new_cache(rules, 0), position)
    wins_at_once = found.means == 1  # which needs no visit
    return np.where((found.visits > 0) | wins_at_once, found.means, np.nan)[0]


def _plain(number: float) -> float | None:
    return None if np.isnan(number) else round(float(number), 4)


def _reviewer(transcript: Board, model: Model | None) -> Player:
    rules = transcript.rules
    if has_solver(rules):
        return make_player(rules, SOLVER)
    if model:
        return net_player(model, min(SIMS, REVIEW_SIMS // len(transcript.actions)))
    return make_player(rules, f"minimax:depth={quick_depths(rules)[1]}")


def _outcomes(values: Floats) -> Floats:
    return np.sign(values) * (np.abs(values) > CLEAR)
