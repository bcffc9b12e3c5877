"""Plain Monte Carlo tree search: UCT, with one uniformly random rollout for each simulation.

Given a table of outcomes, it rolls out only from the positions that the table does not know.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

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
from inarow.game.positions import Positions, Seeds, stones_of
from inarow.game.rules import Rules
from inarow.search.outcomes import Table, look_up
from inarow.support.jit import inline, kernel

EXPLORATION = math.sqrt(2)  # for outcomes from -1 to 1
PATTERN_EXPLORATION = 0.6  # a pattern's mean varies less than a rollout does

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
        ("doubt", np.float32),  # exploration / sqrt(visits)
        ("urge", np.float32),  # sqrt(log(visits))
    ]
    return np.dtype(fields, align=True)


def root_statistics(
    rules: Rules, positions: Positions, seeds: Seeds, sims: int, table: Table | None = None
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Each move's visits and mean outcome, both of shape (n, moves), and 0 if it was not tried."""
    visits, means = np.zeros((2, len(positions), rules.moves), np.float32)
    nodes = np.empty(1 + sims * rules.moves, _node_type(positions.dtype))
    path = np.empty(1 + rules.cells, np.int64)
    _search_each(rules, table, positions, seeds, sims, nodes, path, visits, means)
    return visits, means


@kernel
def _search_each(
    rules: Rules,
    table: Table | None,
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
        # Visit counts alone can miss an immediate win when simulations are few.
        cells = winning_moves(rules, own, other) or _worth_trying(rules, table, own, other)
        nodes[0].visits, nodes[0].total = 0, 0
        size = _expand(rules, nodes, 0, 1, sensible(rules, cells, own | other))
        for _ in range(sims):
            seed = scramble(seed)
            size = _simulate(rules, table, nodes, path, size, own, other, seed)
        for move in range(rules.moves):
            child = nodes[nodes[0].children + move]
            if child.visits:
                visits[i, move], means[i, move] = child.visits, child.mean


@inline
def _simulate(
    rules: Rules,
    table: Table | None,
    nodes: np.ndarray,
    path: np.ndarray,
    size: int,
    own: Cells,
    other: Cells,
    seed: int,
) -> int:
    """Walks down to a new or final position, plays it out, and returns the tree's new size."""
    index, depth = 0, 0
    path[0] = 0
    while True:
        node, cells = nodes[index], playable(rules, own, other)
        if not node.children:
            if has_line(rules, other) or not cells:
                break
            cells = _worth_trying(rules, table, own, other)
            size = _expand(rules, nodes, index, size, sensible(rules, cells, own | other))
        is_new = load(node.untried) != 0
        if is_new:
            cell = pick(load(node.untried), seed)
            node.untried ^= cell
            move = move_of(rules, cell)
        else:
            move = _most_promising(rules, nodes, index)
            cell = cell_of(rules, cells, move)
        own, other = other, own | cell
        index, depth = node.children + move, depth + 1
        path[depth] = index
        if is_new:
            break
    exploration = PATTERN_EXPLORATION if _has_patterns(table) else EXPLORATION
    _back_up(nodes, path, depth, -_outcome(rules, table, own, other, seed), exploration)
    return size


@inline
def _has_patterns(table: Table | None) -> bool:
    if table is None:
        return False
    return table.by_pattern


@inline
def _worth_trying(rules: Rules, table: Table | None, own: Cells, other: Cells) -> Cells:
    """With patterns, no blunders: trying each once would swamp values as fine as theirs."""
    cells = playable(rules, own, other)
    if _has_patterns(table):
        return winning_moves(rules, own, other) or safe_moves(rules, own, other) or cells
    return cells


@inline
def _outcome(rules: Rules, table: Table | None, own: Cells, other: Cells, seed: int) -> float:
    if table is not None and not has_line(rules, other):
        stored = look_up(rules, table, own, other)
        if not math.isnan(stored):
            return stored
    return _rollout(rules, own, other, seed)


@inline
def _expand(rules: Rules, nodes: np.ndarray, index: int, size: int, cells: Cells) -> int:
    nodes[index].children, nodes[index].untried = size, cells
    for move in range(rules.moves):
        child = nodes[size + move]
        child.children, child.visits, child.total = 0, 0, 0
        child.mean, child.doubt = _NEVER, 0
    return size + rules.moves


@inline
def _most_promising(rules: Rules, nodes: np.ndarray, index: int) -> int:
    """The move with the highest upper confidence bound."""
    node = nodes[index]
    # With the move in the low bits of an integer, the maximum needs no unpredictable branch.
    best = -(1 << 62)
    for move in range(rules.moves):
        child = nodes[node.children + move]
        bound = child.mean + node.urge * child.doubt
        best = max(best, int(bound * np.float32(1 << 24)) << _MOVE_BITS | move)
    return best & ((1 << _MOVE_BITS) - 1)


@inline
def _rollout(rules: Rules, own: Cells, other: Cells, seed: int) -> int:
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
def _back_up(
    nodes: np.ndarray, path: np.ndarray, depth: int, result: float, exploration: float
) -> None:
    for step in range(depth, -1, -1):
        node = nodes[path[step]]
        node.visits += 1
        node.total += np.float32(result)
        visits = np.float32(node.visits)
        node.mean = node.total / visits
        node.doubt = np.float32(exploration) / math.sqrt(visits)
        node.urge = math.sqrt(math.log(visits))
        result = -result
