"""The check that all games pass on their way to and from disk."""

import numpy as np

from inarow.data.games import UNFINISHED, Games, Kind
from inarow.errors import InputError
from inarow.game.bitboards import cell_of, has_line, no_cells, playable
from inarow.game.rules import Rules
from inarow.jit import inline, kernel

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
    return SOUND if result == games.results[game] else WRONG_RESULT
