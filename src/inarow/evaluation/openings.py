"""Random openings that give the games of a match their variety."""

import numpy as np
from numpy.typing import NDArray

from inarow.errors import InputError
from inarow.game.positions import (
    ONGOING,
    after,
    draw_seeds,
    empty_boards,
    random_moves,
    states,
    symmetric_keys,
)
from inarow.game.rules import Rules
from inarow.players.limits import check_opening


def random_openings(
    rules: Rules, size: int, plies: int, rng: np.random.Generator
) -> NDArray[np.int64]:
    """Moves with shape (size, plies), to unfinished positions that repeat as little as they can."""
    check_opening(rules, plies)
    tries = 4 * size + 1000
    moves, positions = np.empty((tries, plies), np.int64), empty_boards(tries, rules)
    for ply in range(plies):
        moves[:, ply] = random_moves(rules, positions, draw_seeds(rng, len(moves)), True)
        positions = after(rules, positions, moves[:, ply].copy())
        ongoing = states(rules, positions) == ONGOING
        moves, positions = moves[ongoing], positions[ongoing]
    if not len(moves):
        raise InputError(f"random games on this board are over within an opening of {plies} plies")
    _, distinct = np.unique(symmetric_keys(rules, positions), return_index=True)
    return moves[np.resize(np.sort(distinct), size)]
