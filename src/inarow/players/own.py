"""A function of the user's as a player."""

import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from inarow.game.positions import Positions, Seeds, legal_moves, to_boards
from inarow.game.rules import Rules
from inarow.players.base import Choices, choose_best
from inarow.support.code import load_plugin
from inarow.support.errors import InputError

_ONE_CALL_AT_A_TIME = threading.Lock()  # so the function need not be safe for threads


@dataclass(frozen=True)
class OwnPlayer:
    """Scores are 1 for the move that it plays, and 0 for the others."""

    rules: Rules
    function: str | Callable[..., Any]  # or its import path, which can be sent to other machines

    def __post_init__(self) -> None:
        if not callable(self._load()):
            raise InputError(f"{self.function} is not a function")

    def _load(self) -> Any:
        return load_plugin(self.function) if isinstance(self.function, str) else self.function

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        play, legal = self._load(), legal_moves(self.rules, positions)
        name = getattr(self.function, "__name__", self.function)
        scores = np.where(legal, np.float32(0), np.nan)
        for row, board in enumerate(to_boards(self.rules, positions).astype(int)):
            moves, rng = np.flatnonzero(legal[row]).tolist(), np.random.default_rng(seeds[row])
            try:
                with _ONE_CALL_AT_A_TIME:
                    move = play(board, moves.copy(), rng)
            except Exception as error:  # the user's code may raise anything
                *_, where = traceback.extract_tb(error.__traceback__)
                place = f"{where.filename}, line {where.lineno}"
                raise InputError(f"{name} raised {error!r} in {place}") from error
            if not isinstance(move, Integral) or isinstance(move, bool) or move not in moves:
                raise InputError(f"{name} returned {move!r}, but must pick from {moves}")
            scores[row, int(move)] = 1
        return choose_best(scores, seeds)
