"""What the network, its search and the solver make of a position or a whole game.

The same question always gets the same answer. A damaged model costs only its own part of it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from inarow.game.board import Board, move_name
from inarow.game.positions import Floats, Positions
from inarow.network.model import Model
from inarow.players.base import Choices, Player
from inarow.players.casual import ask
from inarow.players.factory import make_player
from inarow.players.net import net_player, search_settings
from inarow.players.registry import SIMS
from inarow.search.cache import new_cache
from inarow.search.minimax import moves_tried
from inarow.search.puct import search
from inarow.search.solver import QUICK_NODES, Solver, quick_stones, solves_games, solves_positions
from inarow.support.errors import InputError

Json = dict[str, Any]
LoadModel = Callable[[], Model]

REVIEW_SIMS = 12_000  # for all of a game's positions together
CLEAR = 0.5  # an estimate beyond this counts as a win or a loss
ALTERNATIVES = 3  # how many other moves an estimate tries before it calls one a mistake


def analyze(board: Board, load: LoadModel | None) -> Json:
    """Each legal move's prior, value and verdict, for the mover. None where nobody can say."""
    rules, position, best, problem = board.rules, board.position, None, None
    columns = dict.fromkeys(("prior", "value", "verdict"), np.full(rules.moves, np.nan))
    if load and not board.is_over:
        try:
            model = load()
            columns["prior"] = _ask(net_player(model, 0), position).scores[0]
            columns["value"] = _search_values(model, position)
            best = move_name(rules, int(_ask(net_player(model, SIMS), position).moves[0]))
        except InputError as error:
            problem = str(error)
    if solves_games(rules) and not board.is_over:
        columns["verdict"] = _ask(make_player(rules, "perfect:exact=false"), position).scores[0]
    elif (
        solves_positions(rules) and not board.is_over and len(board.actions) >= quick_stones(rules)
    ):
        columns["verdict"] = Solver(rules, 10 * QUICK_NODES).move_scores(position, exact=False)[0]
    rows = [
        {"move": move_name(rules, move)} | {key: _plain(row[move]) for key, row in columns.items()}
        for move in board.legal_actions()
    ]
    return {"moves": rows, "best": best, "problem": problem}


def review(board: Board, load: LoadModel | None) -> Json:
    """Finds the moves after which their player could expect a worse outcome than before."""
    rules, problem = board.rules, None
    if not board.is_over:
        raise InputError("only a finished game can be reviewed")
    if solves_games(rules):
        return _review(board, make_player(rules, "perfect"), exact=True)
    if load:
        try:
            return _review(board, net_player(load(), min(SIMS, REVIEW_SIMS // len(board.actions))))
        except InputError as error:
            problem = str(error)
    depth = 6 if moves_tried(rules) <= 9 else 4
    return _review(board, make_player(rules, f"minimax:depth={depth}")) | {"problem": problem}


def _review(board: Board, player: Player, exact: bool = False) -> Json:
    """Works back from the end, since the game itself shows what lay beyond a search's horizon.

    A position is worth at least the move played, and more only if another move is. So the outcome
    changes at mistakes and nowhere else.
    """
    choices = _ask(player, board.positions[:-1])
    values = np.append(choices.values, _final_value(board))  # each for the side to move
    mistakes: list[Json] = []
    for ply in reversed(range(len(board.actions))):
        played = -values[ply + 1]
        if _outcome(played) < _outcome(values[ply]):
            ranked = np.argsort(-choices.scores[ply], kind="stable").tolist()
            better, values[ply] = (
                (ranked[0], values[ply]) if exact else _best_alternative(board, ply, ranked, player)
            )
            before, after = _outcome(values[ply]), _outcome(played)
            if after < before:
                name = move_name(board.rules, better)
                mistakes.insert(0, {"ply": ply, "before": before, "after": after, "better": name})
        values[ply] = max(values[ply], played)
    losing = [m["ply"] for m in mistakes if m["after"] == -1 and m["ply"] % 2 == board.turn]
    return {
        "exact": exact,
        # For the first player, before each move and at the end.
        "values": (values * (-1) ** np.arange(len(values))).round(3).tolist(),
        "mistakes": mistakes,
        "lostAt": losing[-1] if losing and board.winner is not None else None,
        "problem": None,
    }


def _best_alternative(
    game: Board, ply: int, ranked: list[int], player: Player
) -> tuple[int, float]:
    """A move that was not played, and its value by a search of the position after it."""
    board = Board(game.moves[:ply], game.rules)
    others = set(board.legal_actions()) - {game.actions[ply]}
    values = {}
    for move in [move for move in ranked if move in others][:ALTERNATIVES]:
        then = board.apply(move)
        reply = _final_value(then) if then.is_over else _ask(player, then.position).values[0]
        values[move] = -float(reply)
    return max(values.items(), key=lambda item: item[1], default=(game.actions[ply], -1))


def _ask(player: Player, positions: Positions) -> Choices:
    return ask(player, positions, np.random.default_rng(0))


def _search_values(model: Model, position: Positions) -> Floats:
    """The mean outcome below each move, or NaN if the search never looked at it."""
    settings, cache = search_settings(model, SIMS), new_cache(model.rules, 0)
    found = search(model.rules, settings, model.evaluate, cache, position, model.rounds)
    wins_at_once = found.means == 1  # which needs no visit
    return np.where((found.visits > 0) | wins_at_once, found.means, np.nan)[0]


def _plain(number: float) -> float | None:
    return None if np.isnan(number) else round(float(number), 4)


def _final_value(board: Board) -> int:
    return 0 if board.winner is None else -1


def _outcome(value: float) -> int:
    return int(np.sign(value)) if abs(value) > CLEAR else 0
