"""The memory of the network's tree search, and the steps that grow one tree.

Move orders that reach the same position share a node, so a tree is really a graph. A node's mean is
therefore worked out afresh from its edges on each visit, instead of being summed up over time.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.bitboards import move_of, playable, position_key, safe_moves, sensible
from inarow.game.bits import Cells, load, lowest
from inarow.game.rules import Rules
from inarow.support.jit import inline

EDGE = np.dtype(
    [
        ("prior", np.float32),
        ("mean", np.float32),
        ("visits", np.float32),
        ("lure", np.float32),  # prior / (visits + 1), or LOST_LURE
        ("child", np.int32),
        ("move", np.int16),
        ("proven", np.bool_),
    ],
    align=True,
)
NONE = -1
ROOT = 0
LOST_LURE = -1000.0
_EDGE_BITS = 9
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
        ("total", np.float32),  # the mean is this over the weight
        ("weight", np.float32),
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
        edge.move, edge.lure = move_of(rules, lowest(cells)), 1
        node.edges += 1
        cells &= cells - 1
    node.total, node.weight = 0, node.edges > 1  # a forced move has no value of its own


@inline
def select(tree: Tree, number: int, exploration: float, caution: float) -> int:
    """PUCT. A move not yet tried is taken to be worse than its node by `caution`."""
    node = tree.nodes[number]
    one = np.float32(1)
    bonus = np.float32(exploration) * np.sqrt(node.visits + one)
    untried = node.mean - np.float32(caution)
    # Arithmetic, with the edge in an integer's low bits, as branches here cannot be predicted.
    best = -(1 << 62)
    for i in range(node.edges):
        edge = tree.edges[number, i]
        score = edge.mean + untried * max(one - edge.visits, np.float32(0)) + bonus * edge.lure
        best = max(best, (int(score * np.float32(1 << 24)) << _EDGE_BITS) - i)
    return -best & ((1 << _EDGE_BITS) - 1)


@inline
def back_up(tree: Tree, depth: int) -> None:
    """Counts a visit along the first `depth` steps of the path, and renews means and proofs."""
    one = np.float32(1)
    for step in range(depth - 1, -1, -1):
        number = tree.path[step, 0]
        node, edge = tree.nodes[number], tree.edges[number, tree.path[step, 1]]
        child = tree.nodes[edge.child]
        total, weight = node.total - edge.visits * edge.mean, node.weight - edge.visits
        edge.mean, edge.proven = -child.mean, child.proven
        edge.visits += one
        node.visits += one
        if edge.proven & (edge.mean < 0):  # nobody would play it, so it leaves the mean
            edge.lure = LOST_LURE
        else:
            edge.lure = edge.prior / (edge.visits + one)
            total, weight = total + edge.visits * edge.mean, weight + edge.visits
        node.total, node.weight, node.mean = total, weight, total / weight
        if edge.proven:
            _try_to_prove(tree, number)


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
