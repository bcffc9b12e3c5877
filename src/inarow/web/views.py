"""Boards and positions as the page draws them. The page knows no rules."""

from typing import Any

from inarow.game.board import SIDES, Board, move_name
from inarow.game.notation import format_moves
from inarow.game.rules import name_of
from inarow.players.casual import house_player
from inarow.search.solver import has_solver
from inarow.web.roster import Roster

Json = dict[str, Any]
TITLES = {"connect4": "Connect Four", "tictactoe": "Tic-tac-toe", "five_in_a_row": "Five in a row"}


def board_view(roster: Roster) -> Json:
    rules = roster.rules
    return {
        "name": name_of(rules),
        "title": TITLES.get(name_of(rules), f"{rules.k} in a row"),
        "rows": rules.rows,
        "columns": rules.columns,
        "gravity": rules.gravity,
        "solved": has_solver(rules),
        "sides": SIDES,
        "moveNames": [move_name(rules, move) for move in range(rules.moves)],
        "housePlayer": house_player(rules),
        "players": [
            {"key": key, "label": offer.label, "group": offer.group}
            for key, offer in roster.offers.items()
        ],
        "networks": [{"key": key, "label": net.label} for key, net in roster.networks.items()],
    }


def position_view(transcript: Board) -> Json:
    rules = transcript.rules
    return {
        "text": format_moves(rules, transcript.actions),
        "moves": [move_name(rules, move) for move in transcript.actions],
        "turn": transcript.turn,
        "over": bool(transcript.is_over),
        "winner": transcript.winner,
        "owners": transcript.owners(),
        "lastCell": next(reversed(transcript.played_cells()), None),
        "winningCells": transcript.winning_cells(),
        "landings": {move_name(rules, m): cell for m, cell in transcript.landing_cells().items()},
    }
