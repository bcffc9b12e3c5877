"""An exact solver for any board with few cells. It knows no tactics beyond the next two plies."""

import numpy as np
from numpy.typing import NDArray

from inarow.game.bitboards import (
    cell_of,
    has_line,
    playable,
    position_key,
    safe_moves,
    winning_moves,
)
from inarow.game.bits import Cells, CellSets, count, load, scramble
from inarow.game.positions import Floats, Positions, stones_of
from inarow.game.rules import Rules, graded_cells
from inarow.search.minimax import first_of
from inarow.support.jit import inline, kernel

MOST_CELLS, MOST_FREE_CELLS = 25, 16

# Answers so far. An entry is the hash of a position and a target, with the answer as its last bit.
Table = NDArray[np.int64]


def is_small(rules: Rules) -> bool:
    return rules.cells <= (MOST_CELLS if rules.gravity else MOST_FREE_CELLS)


def small_move_scores(rules: Rules, positions: Positions, exact: bool) -> Floats:
    """Shape (n, moves): scores as solver.py has them, or just their signs, and NaN if illegal."""
    table = np.zeros(1 << min(rules.cells + 4, 21), np.int64)
    stack = np.empty((rules.cells, 3), positions.dtype)
    scores = np.full((len(positions), rules.moves), np.nan, np.float32)
    _score_each(rules, graded_cells(rules), table, stack, positions, exact, scores)
    return scores if exact else np.sign(scores)


@kernel
def _score_each(
    rules: Rules,
    order: CellSets,
    table: Table,
    stack: CellSets,
    positions: Positions,
    exact: bool,
    scores: Floats,
) -> None:
    for i in range(len(positions)):
        own, other = stones_of(positions, i)
        stones = count(own | other)
        for move in range(rules.moves):
            cell = cell_of(rules, playable(rules, own, other), move)
            if cell and has_line(rules, own | cell):
                scores[i, move] = _win_score(rules, stones + 1)
            elif cell and winning_moves(rules, other, own | cell):
                scores[i, move] = -_win_score(rules, stones + 2)
            elif cell:
                high = _win_score(rules, stones) if exact else 1
                low = -high
                while low < high:
                    target = (low + high + 1) >> 1
                    if _reaches(rules, order, table, stack, other, own | cell, target):
                        low = target
                    else:
                        high = target - 1
                scores[i, move] = -low


@inline
def _win_score(rules: Rules, stones: int) -> int:
    """The score of a win that leaves this many stones on the board, or 0 if they do not fit."""
    return max(0, (rules.rows * rules.columns + 2 - stones) >> 1)


@inline
def _reaches(
    rules: Rules,
    order: CellSets,
    table: Table,
    stack: CellSets,
    own: Cells,
    other: Cells,
    target: int,
) -> bool:
    """Whether the mover scores `target` or more. Precondition: it has no immediate win."""
    ply = 0
    while True:
        stones, untried = count(own | other), safe_moves(rules, own, other)
        key = scramble(position_key(rules, own, other) + target) | 1
        entry = table[(key >> 1) & (len(table) - 1)]
        reached = target <= -_win_score(rules, stones + (4 if untried else 2))
        if entry | 1 == key:
            reached, untried = entry == key, untried & 0
        elif target > _win_score(rules, stones + 3):
            untried &= 0
        while reached or not untried:  # hand the answer up, until a move is left to try
            key = scramble(position_key(rules, own, other) + target) | 1
            table[(key >> 1) & (len(table) - 1)] = key if reached else key - 1
            if ply == 0:
                return reached
            ply, target, reached = ply - 1, 1 - target, not reached
            own, other, untried = load(stack[ply, 0]), load(stack[ply, 1]), load(stack[ply, 2])
        cell = first_of(untried, order)
        stack[ply, 0], stack[ply, 1], stack[ply, 2] = own, other, untried ^ cell
        own, other, ply, target = other, own | cell, ply + 1, 1 - target
