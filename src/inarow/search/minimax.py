"""Depth-limited minimax with alpha-beta pruning and a pattern score."""

import numpy as np
from numpy.typing import NDArray

from inarow.game.bits import Cells, count, lowest
from inarow.game.positions import Positions
from inarow.game.rules import Rules, cell_of, completing_cells, has_line, playable, safe_moves
from inarow.jit import inline, kernel

# A win counts for more than any sum of patterns, and for more the sooner it comes.
WIN = 1_000_000
INFINITY = 2 * WIN
THREE, TWO = 100, 10

FRAME = np.dtype([(name, np.int64) for name in ("own", "other", "untried", "alpha", "beta")])


@kernel
def move_scores(
    rules: Rules, lines: NDArray[np.int64], positions: Positions, depth: int
) -> NDArray[np.float32]:
    """The minimax score of every move, looking `depth` plies ahead, that move included."""
    scores = np.full((len(positions), rules.moves), np.nan, np.float32)
    stack = np.empty(depth, FRAME)
    rings = _rings(rules, lines)
    for i in range(len(positions)):
        own, other = positions[i, 0], positions[i, 1]
        for move in range(rules.moves):
            cell = cell_of(rules, playable(rules, own, other), move)
            if cell and has_line(rules, own | cell):
                scores[i, move] = WIN - 1
            elif cell:
                scores[i, move] = -_negamax(rules, lines, rings, stack, other, own | cell)
    return scores


@inline
def pattern_score(rules: Rules, lines: NDArray[np.int64], own: Cells, other: Cells) -> int:
    """Points for lines that one side alone holds and is one or two stones short of filling."""
    score = 0
    for i in range(len(lines)):
        ours, theirs = count(own & lines[i]), count(other & lines[i])
        stones = ours + theirs
        points = THREE * (stones == rules.k - 1) + TWO * (stones == rules.k - 2)
        score += points * ((theirs == 0) - (ours == 0))
    return score


@kernel
def _rings(rules: Rules, lines: NDArray[np.int64]) -> NDArray[np.int64]:
    """Cells in four grades, by how many lines cross them. Trying the best first prunes more."""
    crossings = np.zeros(63, np.int64)
    for bit in range(63):
        for line in lines:
            crossings[bit] += (line >> bit) & 1
    rings = np.zeros(4, np.int64)
    for bit in range(63):
        rings[3 - 4 * crossings[bit] // (crossings.max() + 1)] |= 1 << bit
    return rings


@inline
def _negamax(
    rules: Rules,
    lines: NDArray[np.int64],
    rings: NDArray[np.int64],
    stack: NDArray,
    own: Cells,
    other: Cells,
) -> int:
    """Scores a position one ply below the root. A loop, since Numba caches recursion badly."""
    ply, alpha, beta = 1, -INFINITY, INFINITY
    while True:
        plies_left = len(stack) - ply
        cells = playable(rules, own, other)
        untried = 0
        if not cells:
            score = 0
        elif plies_left == 0:
            score = pattern_score(rules, lines, own, other)
        elif cells & completing_cells(rules, own):
            score = WIN - (ply + 1)
        else:
            untried = safe_moves(rules, own, other) if plies_left > 1 else cells
            score = (ply + 2) - WIN  # stands only if no move is safe
        if untried:
            frame = stack[ply]
            frame.own, frame.other, frame.untried = own, other, untried
            frame.alpha, frame.beta = alpha, beta
        else:
            while True:  # hand the score up to the first position with a move left to try
                ply -= 1
                if ply == 0:
                    return score
                frame = stack[ply]
                score = frame.alpha = max(frame.alpha, -score)
                if frame.untried and frame.alpha < frame.beta:
                    break
        frame = stack[ply]
        ring = 0
        while not frame.untried & rings[ring]:
            ring += 1
        cell = lowest(frame.untried & rings[ring])
        frame.untried ^= cell
        own, other, alpha, beta = frame.other, frame.own | cell, -frame.beta, -frame.alpha
        ply += 1
