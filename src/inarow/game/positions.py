"""Batches of positions: arrays of shape (n, 2) that hold each position's `own` and `other`."""

import numpy as np
from numpy.typing import NDArray

from inarow.game.bitboards import (
    cell_at,
    cell_of,
    has_line,
    mirror,
    move_of,
    playable,
    position_key,
    safe_moves,
    sensible,
)
from inarow.game.bits import Cells, CellSets, load, pick, scramble, stored_type
from inarow.game.rules import Rules
from inarow.support.jit import inline, kernel

Positions = CellSets
Moves = NDArray[np.int64]
Seeds = NDArray[np.int64]
Floats = NDArray[np.float32]

# A position's state. Only the side that just moved can have won.
ONGOING, DRAWN, LOST = 0, 1, 2


def empty_boards(size: int, rules: Rules) -> Positions:
    return np.zeros((size, 2), stored_type(rules.words))


def draw_seeds(rng: np.random.Generator, size: int) -> Seeds:
    return rng.integers(2**63, size=size)


@inline
def stones_of(positions: Positions, row: int) -> tuple[Cells, Cells]:
    return load(positions[row, 0]), load(positions[row, 1])


@kernel
def after(rules: Rules, positions: Positions, moves: Moves) -> Positions:
    """Precondition: the moves are legal."""
    result = np.empty_like(positions)
    for i in range(len(positions)):
        own, other = stones_of(positions, i)
        result[i, 0] = other
        result[i, 1] = own | cell_of(rules, playable(rules, own, other), moves[i])
    return result


@kernel
def states(rules: Rules, positions: Positions) -> NDArray[np.int8]:
    result = np.full(len(positions), ONGOING, np.int8)
    for i in range(len(positions)):
        own, other = stones_of(positions, i)
        if has_line(rules, other):
            result[i] = LOST
        elif not playable(rules, own, other):
            result[i] = DRAWN
    return result


@kernel
def legal_moves(rules: Rules, positions: Positions) -> NDArray[np.bool_]:
    """Shape (n, moves)."""
    result = np.empty((len(positions), rules.moves), np.bool_)
    for i in range(len(positions)):
        own, other = stones_of(positions, i)
        cells = playable(rules, own, other)
        for move in range(rules.moves):
            result[i, move] = cell_of(rules, cells, move) != 0
    return result


@kernel
def random_moves(rules: Rules, positions: Positions, seeds: Seeds, careful: bool = False) -> Moves:
    """A careful move is a sensible one that leaves the opponent no immediate win, if it can."""
    result = np.empty(len(positions), np.int64)
    for i in range(len(positions)):
        own, other = stones_of(positions, i)
        cells = playable(rules, own, other)
        if careful:
            cells = sensible(rules, safe_moves(rules, own, other) or cells, own | other)
        result[i] = move_of(rules, pick(cells, scramble(seeds[i])))
    return result


def stone_counts(positions: Positions) -> NDArray[np.int64]:
    return np.bitwise_count(positions.copy().view(np.uint64)).sum(axis=1, dtype=np.int64)


@kernel
def symmetric_keys(rules: Rules, positions: Positions) -> NDArray[np.int64]:
    """A well-spread number for each position that only its mirror image shares."""
    result = np.empty(len(positions), np.int64)
    for i in range(len(positions)):
        own, other = stones_of(positions, i)
        mirrored = position_key(rules, mirror(rules, own), mirror(rules, other))
        result[i] = scramble(min(position_key(rules, own, other), mirrored))
    return result


@kernel
def to_boards(rules: Rules, positions: Positions) -> NDArray[np.float32]:
    """Shape (n, rows, columns), top row first: 1 for the mover's stones, -1 for the other's."""
    result = np.empty((len(positions), rules.rows, rules.columns), np.float32)
    for i in range(len(positions)):
        own, other = stones_of(positions, i)
        for row in range(rules.rows):
            for column in range(rules.columns):
                cell = cell_at(rules, rules.rows - 1 - row, column)
                result[i, row, column] = np.int32(own & cell != 0) - np.int32(other & cell != 0)
    return result
