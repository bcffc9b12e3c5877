"""Games in memory, as a table with a row per game and a column per ply, and checking them."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.bitboards import cell_of, has_line, no_cells, playable
from inarow.game.positions import Positions, after, empty_boards
from inarow.game.rules import Rules
from inarow.support.errors import InputError
from inarow.support.jit import inline, kernel
from inarow.support.tables import take_rows

UNFINISHED = 2  # a result, beside 1 (the first player won), 0 and -1
POLICY_SCALE = 255
VALUE_SCALE = 100


class Kind(IntEnum):
    """How a move came about. Only the player's own turns have a policy and a value."""

    OPENING = 0  # random
    BEST = 1  # the player's choice
    EXPLORED = 2  # the player's turn, but another move than its choice
    OPPONENT = 3


class Games(NamedTuple):
    """Entries past a game's length are zero."""

    lengths: NDArray[np.int16]  # (games,)
    results: NDArray[np.int8]  # (games,)
    moves: NDArray[np.int16]  # (games, cells)
    kinds: NDArray[np.int8]  # (games, cells)
    values: NDArray[np.int8]  # (games, cells) for the mover, times VALUE_SCALE
    policies: NDArray[np.uint8]  # (games, cells, moves) times POLICY_SCALE

    @property
    def size(self) -> int:
        return len(self.lengths)

    def played(self) -> NDArray[np.bool_]:
        """Which entries hold a move, with shape (games, cells)."""
        return np.arange(self.moves.shape[1]) < self.lengths[:, None]

    def after_the_opening(self) -> NDArray[np.bool_]:
        return self.played() & (self.kinds != Kind.OPENING)

    def own_turns(self) -> NDArray[np.bool_]:
        return (self.kinds == Kind.BEST) | (self.kinds == Kind.EXPLORED)

    def take(self, rows: slice | NDArray) -> Games:
        return take_rows(self, rows)


def blank_games(rules: Rules, size: int) -> Games:
    shape = (size, rules.cells)
    return Games(
        np.zeros(size, np.int16),
        np.full(size, UNFINISHED, np.int8),
        np.zeros(shape, np.int16),
        np.zeros(shape, np.int8),
        np.zeros(shape, np.int8),
        np.zeros((*shape, rules.moves), np.uint8),
    )


def replay(rules: Rules, games: Games) -> Positions:
    """The position before each move and after the last, with shape (games, cells + 1, 2)."""
    current = empty_boards(games.size, rules)
    positions = np.zeros((games.size, rules.cells + 1, 2), current.dtype)
    for ply in range(games.lengths.max(initial=0)):
        current = after(rules, current, games.moves[:, ply].astype(np.int64))
        positions[:, ply + 1] = current
    return positions


SOUND, ILLEGAL_MOVE, TOO_LONG, ILLEGAL_POLICY, NO_POLICY, WRONG_RESULT = range(6)
FAULTS = {
    ILLEGAL_MOVE: "has an illegal move",
    TOO_LONG: "goes on after its end",
    ILLEGAL_POLICY: "has a policy that favours an illegal move",
    NO_POLICY: "has a turn with no policy",
    WRONG_RESULT: "is labelled with the wrong result",
}


def check_games(rules: Rules, games: Games) -> None:
    faults = _faults(rules, games)
    if faults.any():
        first = int(np.flatnonzero(faults)[0])
        raise InputError(f"game {first + 1} {FAULTS[faults[first]]}")


@kernel
def _faults(rules: Rules, games: Games) -> np.ndarray:
    faults = np.empty(len(games.lengths), np.int8)
    for game in range(len(faults)):
        faults[game] = _fault(rules, games, game)
    return faults


@inline
def _fault(rules: Rules, games: Games, game: int) -> int:
    own, other, result = no_cells(rules), no_cells(rules), UNFINISHED
    for ply in range(games.lengths[game]):
        cells, move = playable(rules, own, other), games.moves[game, ply]
        if result != UNFINISHED:
            return TOO_LONG
        if not 0 <= move < rules.moves or not cell_of(rules, cells, move):
            return ILLEGAL_MOVE
        weight = 0
        for option in range(rules.moves):
            if games.policies[game, ply, option] and not cell_of(rules, cells, option):
                return ILLEGAL_POLICY
            weight += games.policies[game, ply, option]
        if not weight and games.kinds[game, ply] in (Kind.BEST.value, Kind.EXPLORED.value):
            return NO_POLICY
        own, other = other, own | cell_of(rules, cells, move)
        if has_line(rules, other):
            result = -1 if ply % 2 else 1
        elif not playable(rules, own, other):
            result = 0
    # A game can end before the board decides it: by resignation, on time or by agreement.
    return SOUND if result in (UNFINISHED, np.int64(games.results[game])) else WRONG_RESULT
