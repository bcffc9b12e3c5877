"""Any player as an OpenSpiel bot."""

import pyspiel

from inarow.api.players import AnyPlayer
from inarow.game.rules import Rules, board_rules
from inarow.interop.adapter import Adapter
from inarow.support.errors import InputError

MARKS = {".": 0, "x": 1, "o": 2, "b": 1, "w": 2}  # a capital above the rows names gomoku's mover


class OpenSpielBot(pyspiel.Bot):
    """It keeps nothing between moves, so one bot can take either side of any number of games."""

    def __init__(self, game: pyspiel.Game, player: AnyPlayer = "net", seed: int = 0) -> None:
        super().__init__()
        self._adapter = Adapter(_rules_of(game), player, seed)

    def step(self, state: pyspiel.State) -> int:
        """Reads the board from the state's picture, since one made from JSON has no history."""
        rows = [row for row in str(state).splitlines() if set(row) <= set(MARKS)]
        return self._adapter.move([MARKS[mark] for row in rows for mark in row])

    def restart_at(self, state: pyspiel.State) -> None:
        """OpenSpiel's own raises an error."""


def _rules_of(game: pyspiel.Game) -> Rules:
    """These games number their actions as inarow numbers its moves."""
    kind = game.get_type()
    match kind.short_name, kind.parameter_specification | game.get_parameters():
        case "connect_four", {"rows": rows, "columns": columns, "x_in_row": k}:
            return board_rules(rows, columns, k, gravity=True)
        case "tic_tac_toe", _:
            return board_rules(3, 3, 3, gravity=False)
        case "mnk", {"n": rows, "m": columns, "k": k}:
            return board_rules(rows, columns, k, gravity=False)
        case "gomoku", {"size": size, "connect": k, "dims": 2, "wrap": False, "anti": False}:
            return board_rules(size, size, k, gravity=False)
    raise InputError(f"inarow plays connect_four, tic_tac_toe, mnk and plain gomoku, not {game}")
