"""From games to examples: what the network should say about each position."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.data.games import UNFINISHED, VALUE_SCALE, Games, Kind, replay
from inarow.game.positions import Positions
from inarow.game.rules import Rules


class Examples(NamedTuple):
    positions: Positions  # (n, 2)
    policies: NDArray[np.uint8]  # (n, moves) in proportion to the probabilities
    values: NDArray[np.float32]  # (n,)


def examples_of(rules: Rules, games: Games, hindsight: float) -> Examples:
    """One example for each of the player's own turns."""
    ours = (games.kinds == Kind.BEST) | (games.kinds == Kind.EXPLORED)
    positions = replay(rules, games)[:, :-1][ours]
    return Examples(positions, games.policies[ours], _value_targets(games, hindsight)[ours])


def _value_targets(games: Games, hindsight: float) -> NDArray[np.float32]:
    """TD(λ): each turn's own value, blended with the target of the turn that followed.

    What follows an exploratory move says nothing about the best move, so the blend stops there.
    """
    targets = np.zeros(games.values.shape, np.float32)
    later = games.results.astype(np.float32)  # from the first player's side
    known = games.results != UNFINISHED
    for ply in reversed(range(games.moves.shape[1])):
        side, kinds = (-1) ** ply, games.kinds[:, ply]
        own = side * games.values[:, ply].astype(np.float32) / VALUE_SCALE
        blended = np.where(known & (kinds == Kind.BEST), own + hindsight * (later - own), own)
        ours = (kinds == Kind.BEST) | (kinds == Kind.EXPLORED)
        later = np.where(ours, blended, later)
        known |= ours
        targets[:, ply] = side * later
    return targets
