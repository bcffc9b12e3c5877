"""The memory of the network's tree search, and the steps that grow one tree.

Move orders that reach the same position share a node, so a tree is really a graph. A node's mean is
therefore worked out afresh from its edges on each visit, instead of being summed up over time.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.bitboards import move_of, playable, position_key, safe_moves, sensible
from inarow.game.bits import Cells, lowest
from inarow.game.rules import Rules
from inarow.game.wide import load
from inarow.jit import inline

EDGE = np.dtype(
    [
        ("prior", np.float32),
        ("mean", np.float32),
        ("visits", np.float32),
        ("child", np.int32),
        ("move", np.int16),
        ("proven", np.bool_),
    ],
    align=True,
)
NONE = -1
ROOT = 0
Record = Any  # one entry of such an array, whose fields Numba reads as attributes
Records = Any


@cache
def node_type(cells: np.dtype) -> np.dtype:
    """Values are from the side of the node's mover. A proven value is exactly -1, 0 or 1."""
    fields = [
        ("own", cells),
        ("other", cells),
        ("value", np.float32),  # the network's
        ("mean", np.float32),  # the search's
        ("visits", np.float32),
        ("edges", np.int16),
        ("proven", np.bool_),
    ]
    return np.dtype(fields, align=True)


class Tree(NamedTuple):
    nodes: Records  # (capacity,)
    edges: Records  # (capacity, moves), of which a node uses the first `edges`
    table: NDArray[np.int32]  # (a power of two,) a hash table from position to node
    path: NDArray[np.int32]  # (cells, 2) the node and edge of each step down from the root


@inline
def stones_at(node: Record) -> tuple[Cells, Cells]:
    return load(node.own), load(node.other)


@inline
def find(rules: Rules, tree: Tree, own: Cells, other: Cells) -> int:
    """The place in the table that holds this position's node, or else is free for it."""
    last = len(tree.table) - 1
    place = position_key(rules, own, other) & last
    while tree.table[place] != NONE:
        node = tree.nodes[tree.table[place]]
        if node.own == own and node.other == other:
            break
        place = (place + 1) & last
    return place


@inline
def create(rules: Rules, tree: Tree, number: int, own: Cells, other: Cells) -> None:
    """Adds a node with an edge for each sensible move that does not lose at once.

    Only such moves are followed, so the mover never has a win in one. These two plies are all the
    lookahead that a node gets.
    """
    node = tree.nodes[number]
    node.own, node.other, node.value, node.visits, node.edges = own, other, 0, 0, 0
    cells = sensible(rules, safe_moves(rules, own, other), own | other)
    node.proven = cells == 0
    node.mean = -1 if node.proven and playable(rules, own, other) else 0
    while cells:
        edge = tree.edges[number, node.edges]
        edge.prior, edge.mean, edge.visits, edge.child, edge.proven = 1, 0, 0, NONE, False
        edge.move = move_of(rules, lowest(cells))
        node.edges += 1
        cells &= cells - 1


@inline
def select(tree: Tree, number: int, exploration: float, caution: float) -> int:
    """PUCT. A move not yet tried is taken to be worse than its node by `caution`."""
    node = tree.nodes[number]
    bonus = np.float32(exploration) * np.sqrt(node.visits + np.float32(1))
    untried = node.mean - np.float32(caution)
    best, best_score = 0, np.float32(-np.inf)
    for i in range(node.edges):
        edge = tree.edges[number, i]
        mean = edge.mean if edge.visits > 0 else untried
        score = mean + bonus * edge.prior / (edge.visits + np.float32(1))
        score = np.float32(-2) if edge.proven & (edge.mean < 0) else score
        best, best_score = (i, score) if score > best_score else (best, best_score)
    return best


@inline
def back_up(tree: Tree, depth: int) -> None:
    """Counts a visit along the first `depth` steps of the path, and renews means and proofs."""
    for step in range(depth - 1, -1, -1):
        number = tree.path[step, 0]
        node, edge = tree.nodes[number], tree.edges[number, tree.path[step, 1]]
        child = tree.nodes[edge.child]
        edge.mean, edge.proven = -child.mean, child.proven
        edge.visits += 1
        node.visits += 1
        if edge.proven:
            _try_to_prove(tree, number)
        if not node.proven:
            node.mean = _mean(tree, number)


@inline
def _mean(tree: Tree, number: int) -> float:
    """Leaves out moves proven to lose, as nobody would play them."""
    node = tree.nodes[number]
    weight = np.float32(node.edges > 1)  # a forced move has no value of its own
    total = weight * node.value
    for i in range(node.edges):
        edge = tree.edges[number, i]
        visits = np.float32(0) if edge.proven & (edge.mean < 0) else edge.visits
        total += visits * edge.mean
        weight += visits
    return total / weight


@inline
def _try_to_prove(tree: Tree, number: int) -> None:
    node = tree.nodes[number]
    best, all_proven = -1.0, True
    for i in range(node.edges):
        edge = tree.edges[number, i]
        all_proven &= edge.proven
        if edge.proven:
            best = max(best, edge.mean)
    if all_proven or best == 1:
        node.proven, node.mean = True, best
