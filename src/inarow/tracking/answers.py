"""What a registered model takes and gives. Each stored served.py calls `Answerer` as it is."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from mlflow import MlflowException
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, DataType, ParamSchema, ParamSpec, Schema
from mlflow.types.schema import Array

from inarow.game.notation import move_names, parse_position, position_of_board
from inarow.game.positions import Positions
from inarow.game.rules import Rules, rules_of
from inarow.network.model import Model, read_card
from inarow.players.net import net_player
from inarow.players.registry import SIMS
from inarow.support.errors import InputError

# For each request.
MOST_ROWS, MOST_SIMS, MOST_SIMS_IN_ALL = 1000, 10_000, 600_000


def signature(rules: Rules) -> ModelSignature:
    inputs: list[Any] = [
        ColSpec("string", "moves", required=False),
        ColSpec(Array(DataType.long), "board", required=False),
    ]
    outputs: list[Any] = [
        ColSpec("long" if rules.gravity else "string", "move"),
        ColSpec(Array(DataType.double), "policy"),
        ColSpec("double", "value"),
    ]
    sims = ParamSpec("sims", "long", SIMS)
    return ModelSignature(Schema(inputs), Schema(outputs), ParamSchema([sims]))


class Answerer:
    def __init__(self, folder: Path) -> None:
        self._rules = rules = rules_of(read_card(folder).game)
        self._model = Model(folder, rules)
        # Every kernel is compiled now, so that no request waits for one.
        empty = pd.DataFrame({"moves": ["", None], "board": [None, [0] * rules.cells]})
        for sims in (0, 2):
            self.answer(empty, sims)

    def answer(self, request: pd.DataFrame, sims: int) -> pd.DataFrame:
        """For each row: the move to play, each move's share, and the value for the mover."""
        if "moves" in request:
            request = request.explode("moves")  # MLflow makes one row of {"moves": ["4", "44"]}
        try:
            _check_size(len(request), sims)
            rows = enumerate(request.to_dict("records"), 1)
            positions = np.array([self._position(number, row) for number, row in rows])
        except InputError as error:  # the server would hide the reason of any other exception
            raise MlflowException.invalid_parameter_value(str(error)) from error
        player = net_player(self._model, int(sims))
        choices = player.choose(positions, np.zeros(len(positions), np.int64))
        return pd.DataFrame(
            {
                "move": [move_names(self._rules)[move] for move in choices.moves],
                "policy": choices.policy.tolist(),
                "value": choices.values.astype(float),
            }
        )

    def _position(self, number: int, row: dict[Any, Any]) -> Positions:
        moves, board = row.get("moves"), row.get("board")
        has_moves, has_board = isinstance(moves, str), isinstance(board, list | np.ndarray)
        try:
            if has_moves == has_board:
                raise InputError("give either `moves` or `board`")
            if has_moves:
                return parse_position(self._rules, row["moves"])
            return position_of_board(self._rules, list(row["board"]))
        except InputError as error:
            raise InputError(f"row {number}: {error}") from error


def _check_size(rows: int, sims: int) -> None:
    if not 1 <= rows <= MOST_ROWS:
        raise InputError(f"a request must have 1 to {MOST_ROWS:,} rows, not {rows:,}")
    if not 0 <= sims <= MOST_SIMS:
        raise InputError(f"sims must be from 0 to {MOST_SIMS:,}, not {sims:,}")
    if rows * sims > MOST_SIMS_IN_ALL:
        raise InputError(
            f"rows times sims must be at most {MOST_SIMS_IN_ALL:,}, not {rows * sims:,}"
        )
