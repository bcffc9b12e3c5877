"""Plain Monte Carlo tree search: UCT, with one uniformly random rollout for each simulation.

A simulation descends by the highest `mean + exploration * sqrt(log(parent's visits) / visits)`.
Its steps are public, so that a search can value its leaves in another way.
"""

import math
from functools import cache

import numpy as np

from inarow.game.bitboards import (
    cell_of,
    has_line,
    move_of,
    playable,
    safe_moves,
    sensible,
    winning_moves,
)
from inarow.game.bits import Cells, load, pick, scramble
from inarow.game.positions import Floats, Positions, Seeds, stones_of
from inarow.game.rules import Rules
from inarow.support.jit import Kernel, inline, kernel

EXPLORATION = math.sqrt(2)  # for outcomes from -1 to 1

_NEVER = -1000.0  # the mean of a move that may not be played
_MOVE_BITS = 10


@cache
def _node_type(cells: np.dtype) -> np.dtype:
    """A node's outcomes are those of the side that moved into it.

    Its children lie side by side, one for each move, and are set aside on its second visit, which
    most nodes never get.
    """
    fields = [
        ("untried", cells),
        ("children", np.int32),  # the first one's index, or 0
        ("visits", np.int32),
        ("total", np.float32),
        ("mean", np.float32),
        ("visit_term", np.float32),  # exploration / sqrt(visits)
        ("parent_term", np.float32),  # sqrt(log(visits))
    ]
    return np.dtype(fields, align=True)


@kernel
def search_each(
    rules: Rules,
    positions: Positions,
    seeds: Seeds,
    sims: int,
    nodes: np.ndarray,
    path: np.ndarray,
    visits: np.ndarray,
    means: np.ndarray,
) -> None:
    for i in range(len(positions)):
        (own, other), seed = stones_of(positions, i), seeds[i]
        size = add_root(rules, nodes, own, other, False)
        for _ in range(sims):
            seed = scramble(seed)
            size = _simulate(rules, nodes, path, size, own, other, seed)
        read_root(nodes, visits[i], means[i])


@inline
def _simulate(
    rules: Rules,
    nodes: np.ndarray,
    path: np.ndarray,
    size: int,
    own: Cells,
    other: Cells,
    seed: int,
) -> int:
    size, depth, own, other = descend(rules, nodes, path, size, own, other, seed, False)
    back_up(nodes, path, depth, -rollout(rules, own, other, seed), EXPLORATION)
    return size


def root_statistics(
    rules: Rules, positions: Positions, seeds: Seeds, sims: int, search: Kernel = search_each
) -> tuple[Floats, Floats]:
    """Each move's visits and mean outcome, both of shape (n, moves), and 0 if it was not tried."""
    visits, means = np.zeros((2, len(positions), rules.moves), np.float32)
    nodes = np.empty(1 + sims * rules.moves, _node_type(positions.dtype))
    path = np.empty(1 + rules.cells, np.int64)
    search(rules, positions, seeds, sims, nodes, path, visits, means)
    return visits, means


@inline
def add_root(rules: Rules, nodes: np.ndarray, own: Cells, other: Cells, safe_only: bool) -> int:
    """Starts a new tree, and returns its size. `safe_only` leaves out moves that lose at once."""
    # Visit counts alone can miss an immediate win when simulations are few.
    cells = winning_moves(rules, own, other) or _candidates(rules, own, other, safe_only)
    nodes[0].visits, nodes[0].total = 0, 0
    return _expand(rules, nodes, 0, 1, sensible(rules, cells, own | other))


@inline
def descend(
    rules: Rules,
    nodes: np.ndarray,
    path: np.ndarray,
    size: int,
    own: Cells,
    other: Cells,
    seed: int,
    safe_only: bool,
) -> tuple[int, int, Cells, Cells]:
    """To a new or final position. Returns the tree's size, and that position's depth and stones."""
    index, depth = 0, 0
    path[0] = 0
    while True:
        node, cells = nodes[index], playable(rules, own, other)
        if not node.children:
            if has_line(rules, other) or not cells:
                break
            cells = _candidates(rules, own, other, safe_only)
            size = _expand(rules, nodes, index, size, sensible(rules, cells, own | other))
        is_new = load(node.untried) != 0
        if is_new:
            cell = pick(load(node.untried), seed)
            node.untried ^= cell
            move = move_of(rules, cell)
        else:
            move = _select(rules, nodes, index)
            cell = cell_of(rules, cells, move)
        own, other = other, own | cell
        index, depth = node.children + move, depth + 1
        path[depth] = index
        if is_new:
            break
    return size, depth, own, other


@inline
def read_root(nodes: np.ndarray, visits: Floats, means: Floats) -> None:
    for move in range(len(visits)):
        child = nodes[nodes[0].children + move]
        if child.visits:
            visits[move], means[move] = child.visits, child.mean


@inline
def _candidates(rules: Rules, own: Cells, other: Cells, safe_only: bool) -> Cells:
    cells = playable(rules, own, other)
    if safe_only:
        return winning_moves(rules, own, other) or safe_moves(rules, own, other) or cells
    return cells


@inline
def _expand(rules: Rules, nodes: np.ndarray, index: int, size: int, cells: Cells) -> int:
    nodes[index].children, nodes[index].untried = size, cells
    for move in range(rules.moves):
        child = nodes[size + move]
        child.children, child.visits, child.total = 0, 0, 0
        child.mean, child.visit_term = _NEVER, 0
    return size + rules.moves


@inline
def _select(rules: Rules, nodes: np.ndarray, index: int) -> int:
    """The move with the highest upper confidence bound."""
    node = nodes[index]
    # With the move in the low bits of an integer, the maximum needs no unpredictable branch.
    best = -(1 << 62)
    for move in range(rules.moves):
        child = nodes[node.children + move]
        bound = child.mean + node.parent_term * child.visit_term
        best = max(best, int(bound * np.float32(1 << 24)) << _MOVE_BITS | move)
    return best & ((1 << _MOVE_BITS) - 1)


@inline
def rollout(rules: Rules, own: Cells, other: Cells, seed: int) -> int:
    """The mover's outcome when both sides play at random."""
    result = -1
    while not has_line(rules, other):
        cells = playable(rules, own, other)
        if not cells:
            return 0
        # Drawing again after an illegal move is uniform too, and quicker than `pick`.
        cell = cells & 0
        while not cell:
            seed = seed * 6364136223846793005 + 1442695040888963407  # Knuth's generator
            cell = cell_of(rules, cells, (((seed >> 32) & 0xFFFFFFFF) * rules.moves) >> 32)
        own, other, result = other, own | cell, -result
    return result


@inline
def back_up(
    nodes: np.ndarray, path: np.ndarray, depth: int, result: float, exploration: float
) -> None:
    for step in range(depth, -1, -1):
        node = nodes[path[step]]
        node.visits += 1
        node.total += np.float32(result)
        visits = np.float32(node.visits)
        node.mean = node.total / visits
        node.visit_term = np.float32(exploration) / math.sqrt(visits)
        node.parent_term = math.sqrt(math.log(visits))
        result = -result
