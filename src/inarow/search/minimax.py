"""Depth-limited minimax with alpha-beta pruning and a pattern score.

On a board with many moves it follows only a shortlist of them, or it could not look far at all.
"""

import numpy as np
from numpy.typing import NDArray

from inarow.game.bitboards import (
    FEW_MOVES,
    cell_of,
    completing_cells,
    has_line,
    playable,
    safe_moves,
    winning_moves,
)
from inarow.game.bits import Cells, CellSets, count, index_of, load, lowest
from inarow.game.positions import Floats, Positions, stones_of
from inarow.game.rules import Rules, graded_cells, line_cells
from inarow.search.constant_rules import ConstantRules
from inarow.support.jit import inline, kernel

# A win counts for more than any sum of patterns, and for more the sooner it comes.
WIN = 1_000_000
INFINITY = 2 * WIN
THREE, TWO = 100, 10
SHORTLIST = 6
UNSEEN = -WIN  # the score of a move that is not on it

Ratings = np.ndarray | None  # room to rate each cell, by its bit; None if all moves are tried


def moves_tried(rules: Rules) -> int:
    """The most moves that are followed from one position."""
    return rules.moves if rules.moves <= FEW_MOVES else SHORTLIST


def move_scores(rules: Rules, positions: Positions, depth: int) -> Floats:
    """The minimax score of every move, looking `depth` plies ahead, that move included."""
    sets = [(name, positions.dtype) for name in ("own", "other", "untried")]
    stack = np.empty(depth, [*sets, ("alpha", np.int64), ("beta", np.int64)])
    # For each ply, sets of cells in the order in which to try them. The best first prunes more.
    order = np.tile(np.resize(graded_cells(rules), SHORTLIST), (depth, 1))
    ratings = np.empty(64 * rules.words, np.int64) if moves_tried(rules) < rules.moves else None
    scores = np.full((len(positions), rules.moves), np.nan, np.float32)
    _score_each(ConstantRules(rules), line_cells(rules), order, ratings, stack, positions, scores)
    return scores


@kernel
def _score_each(
    rules: Rules,
    lines: CellSets,
    order: CellSets,
    ratings: Ratings,
    stack: NDArray,
    positions: Positions,
    scores: Floats,
) -> None:
    for i in range(len(positions)):
        own, other = stones_of(positions, i)
        cells = tried = playable(rules, own, other)
        if ratings is not None:
            urgent = winning_moves(rules, own, other) or safe_moves(rules, own, other) or cells
            tried = _shortlist(lines, ratings, own, other, urgent, order[0])
        for move in range(rules.moves):
            cell = cell_of(rules, cells, move)
            if cell & ~tried:
                scores[i, move] = UNSEEN
            elif cell and has_line(rules, own | cell):
                scores[i, move] = WIN - 1
            elif cell:
                scores[i, move] = -_negamax(rules, lines, order, ratings, stack, other, own | cell)


@inline
def pattern_score(rules: Rules, own: Cells, other: Cells) -> int:
    """Points for lines that one side alone holds and is one or two stones short of filling."""
    empty = rules.board & ~(own | other)
    return _points(own, empty, rules.k, rules.rows) - _points(other, empty, rules.k, rules.rows)


@inline
def _points(stones: Cells, empty: Cells, k: int, rows: int) -> int:
    points = _points_along(stones, empty, k, 1) + _points_along(stones, empty, k, rows)
    points += _points_along(stones, empty, k, rows + 1)
    return points + _points_along(stones, empty, k, rows + 2)


@inline
def _points_along(stones: Cells, empty: Cells, k: int, step: int) -> int:
    # The cells where a line starts that so far has no gap, one gap or two, and else only stones.
    none, one, two = stones, empty, empty & 0
    for i in range(1, k):
        held, gap = stones >> step * i, empty >> step * i
        none, one, two = none & held, one & held | none & gap, two & held | one & gap
    return THREE * count(one) + TWO * count(two)


@inline
def _shortlist(
    lines: CellSets, ratings: np.ndarray, own: Cells, other: Cells, cells: Cells, best: CellSets
) -> Cells:
    """Those of the `cells` whose open lines hold most stones, which it also lists in `best`."""
    for bit in range(len(ratings)):
        ratings[bit] = 0
    taken = own | other
    for i in range(len(lines)):
        # On an empty board every line counts, which favours the middle.
        if not taken or (own & lines[i] == 0) != (other & lines[i] == 0):
            weight, rest = 8 ** count(taken & lines[i]), cells & lines[i]
            while rest:
                ratings[index_of(lowest(rest))] += weight
                rest &= rest - 1
    left = cells
    for place in range(len(best)):
        top, most, rest = left, -1, left
        while rest:
            if ratings[index_of(lowest(rest))] > most:
                top, most = lowest(rest), ratings[index_of(lowest(rest))]
            rest &= rest - 1
        best[place] = top
        left ^= top
    return cells ^ left


@inline
def _negamax(
    rules: Rules,
    lines: CellSets,
    order: CellSets,
    ratings: Ratings,
    stack: NDArray,
    own: Cells,
    other: Cells,
) -> int:
    """Scores a position one ply below the root. A loop, since Numba caches recursion badly."""
    ply, alpha, beta = 1, -INFINITY, INFINITY
    while True:
        plies_left = len(stack) - ply
        cells = playable(rules, own, other)
        untried = cells & 0
        if not cells:
            score = 0
        elif plies_left == 0:
            score = pattern_score(rules, own, other)
        elif cells & completing_cells(rules, own):
            score = WIN - (ply + 1)
        else:
            untried = safe_moves(rules, own, other) if plies_left > 1 else cells
            score = (ply + 2) - WIN  # stands only if no move is safe
            if ratings is not None:
                best = order[ply, : SHORTLIST if plies_left > 1 else 1]
                untried = _shortlist(lines, ratings, own, other, untried, best)
            while untried and plies_left == 1:  # most positions are here, and need no frame
                cell = first_of(untried, order[ply])
                score = max(score, pattern_score(rules, own | cell, other))
                untried = untried ^ cell if score < beta else untried & 0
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
                if load(frame.untried) and frame.alpha < frame.beta:
                    break
        frame = stack[ply]
        cell = first_of(load(frame.untried), order[ply])
        frame.untried ^= cell
        own, other, alpha, beta = load(frame.other), frame.own | cell, -frame.beta, -frame.alpha
        ply += 1


@inline
def first_of(cells: Cells, order: CellSets) -> Cells:
    """One of the cells, from the first set that has any. Precondition: some set has."""
    place = 0
    while not cells & order[place]:
        place += 1
    return lowest(cells & order[place])
