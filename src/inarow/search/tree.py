"""One tree of the search in puct.py: its arrays, and the steps that select, expand and back up.

Move orders that reach the same position share a node, so a tree is really a graph. A node's mean is
therefore worked out afresh from its edges on each visit, instead of being summed up over time.

Between simulations these hold:
- A position has at most one node, and in none can the mover win at once.
- A node's visits are the sum of its edges' visits.
- An edge's mean and proof are its child's, negated, as of that edge's last visit. The child may
  have learnt more since, through another parent.
- A proven node's mean is the game's exact outcome, and the search never goes below it again.

A large board without gravity has too many moves for an edge each, so there a tree may be selective.
Its nodes get edges only for the moves that the network likes best. The other moves wait until all
those are proven lost, so no proof leaves one out.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.bitboards import cell_of, move_of, playable, position_key, safe_moves, sensible
from inarow.game.bits import Cells, count, load, lowest
from inarow.game.rules import Rules
from inarow.search.fours import defences
from inarow.support.jit import inline

EDGE = np.dtype(
    [
        ("prior", np.float32),  # P(s, a), which sums to 1 over a node's edges
        ("mean", np.float32),  # Q(s, a), for the side that makes the move; 0 until visited
        ("visits", np.float32),  # N(s, a)
        ("prior_term", np.float32),  # P(s, a) / (1 + N(s, a)), or LOST_PRIOR_TERM
        ("child", np.int32),  # a node's number, or NONE until visited
        ("move", np.int16),
        ("proven", np.bool_),
    ],
    align=True,
)
NONE = -1
ROOT = 0
LOST_PRIOR_TERM = -1000.0  # puts a move that is proven lost behind all others
SELECTED = 20  # the most edges of a node in a selective tree
_EDGE_BITS = 9
Record = Any  # one entry of such an array, whose fields Numba reads as attributes
Records = Any


@functools.cache
def node_type(cells: np.dtype) -> np.dtype:
    """Values are from the side of the node's mover. A proven value is exactly -1, 0 or 1."""
    fields = [
        ("own", cells),  # the mover's stones
        ("other", cells),
        ("candidates", cells),  # in a selective tree: its moves, with an edge or still without
        ("value", np.float32),  # v(s), the network's
        ("mean", np.float32),  # V(s), the search's
        ("total", np.float32),  # the numerator of V(s) in `back_up`
        ("weight", np.float32),  # and its denominator
        ("visits", np.float32),  # N(s)
        ("edges", np.int16),  # how many it has
        ("proven", np.bool_),
    ]
    return np.dtype(fields, align=True)


class Tree(NamedTuple):
    nodes: Records  # (capacity,)
    edges: Records  # (capacity, moves or SELECTED), of which a node uses the first `edges`
    table: NDArray[np.int32]  # (a power of two,) a hash table from position to node
    path: NDArray[np.int32]  # (cells, 2) the node and edge of each step down from the root


@inline
def is_selective(rules: Rules, tree: Tree) -> bool:
    return not rules.gravity and tree.edges.shape[1] < rules.moves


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
def add_node(rules: Rules, tree: Tree, number: int, own: Cells, other: Cells) -> None:
    """Adds a node with an edge for each sensible move that does not lose at once.

    Only such moves are followed, so the mover never has a win in one. These two plies are all the
    lookahead that a node gets, but in a selective tree it also sees an open four coming.
    """
    node = tree.nodes[number]
    node.own, node.other, node.value, node.visits, node.edges = own, other, 0, 0, 0
    cells = sensible(rules, safe_moves(rules, own, other), own | other)
    if is_selective(rules, tree):
        if cells & (cells - 1):
            defending = cells & defences(rules, own, other)
            cells = defending if defending or number != ROOT else cells  # a lost root must move too
        node.candidates = cells
    node.proven = cells == 0
    node.mean = -1 if node.proven and playable(rules, own, other) else 0
    if is_selective(rules, tree) and cells & (cells - 1):
        node.edges = count(cells)  # until `read_cache` selects some
    else:
        _add_edges(rules, tree, number, cells, 1)
    node.total, node.weight = 0, node.edges > 1  # a forced move has no value of its own


@inline
def _add_edges(rules: Rules, tree: Tree, number: int, cells: Cells, prior: float) -> None:
    """As many as there is room for."""
    node = tree.nodes[number]
    while cells and node.edges < tree.edges.shape[1]:
        start_edge(tree.edges[number, node.edges], move_of(rules, lowest(cells)), prior)
        node.edges += 1
        cells &= cells - 1


@inline
def start_edge(edge: Record, move: int, prior: float) -> None:
    edge.move, edge.prior, edge.prior_term = move, prior, prior
    edge.mean, edge.visits, edge.child, edge.proven = 0, 0, NONE, False


@inline
def select(tree: Tree, number: int, c_puct: float, fpu_reduction: float) -> int:
    """The edge with the highest score, and of equals the first:

        Q(s, a) + c_puct * sqrt(N(s) + 1) * P(s, a) / (1 + N(s, a))

    For an edge with no visit, Q(s, a) is V(s) - fpu_reduction.
    """
    node = tree.nodes[number]
    one = np.float32(1)
    bonus = np.float32(c_puct) * np.sqrt(node.visits + one)
    untried = node.mean - np.float32(fpu_reduction)
    # Arithmetic, with the edge in an integer's low bits, as branches here cannot be predicted.
    best = -(1 << 62)
    for i in range(node.edges):
        edge = tree.edges[number, i]
        mean = edge.mean + untried * max(one - edge.visits, np.float32(0))
        score = mean + bonus * edge.prior_term
        best = max(best, (int(score * np.float32(1 << 24)) << _EDGE_BITS) - i)
    return -best & ((1 << _EDGE_BITS) - 1)


@inline
def back_up(rules: Rules, tree: Tree, depth: int) -> None:
    """Counts a visit along the first `depth` steps of the path, and renews means and proofs.

        V(s) = (v(s) + sum of N(s, a) * Q(s, a)) / (1 + sum of N(s, a))

    The sums leave out moves that are proven lost. A node with one edge has no v(s), and no 1.
    In a selective tree, v(s) moves towards -1 by the lost moves' share of the priors.
    """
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
            edge.prior_term = LOST_PRIOR_TERM
            if is_selective(rules, tree):
                total -= edge.prior * (node.value + one)
        else:
            edge.prior_term = edge.prior / (edge.visits + one)
            total, weight = total + edge.visits * edge.mean, weight + edge.visits
        node.total, node.weight = total, weight
        if weight:  # else its only move is lost, and the proof below gives the mean
            node.mean = total / weight
        if edge.proven:
            _try_to_prove(rules, tree, number)


@inline
def _try_to_prove(rules: Rules, tree: Tree, number: int) -> None:
    """A node is proven by one move that wins, or when all its moves are proven."""
    node = tree.nodes[number]
    best, all_proven = -1.0, True
    for i in range(node.edges):
        edge = tree.edges[number, i]
        all_proven &= edge.proven
        if edge.proven:
            best = max(best, edge.mean)
    if is_selective(rules, tree) and all_proven and best < 1:
        all_proven = unselected(rules, tree, number) == 0
        if not all_proven and best < 0:
            _try_the_rest(rules, tree, number)
    if all_proven or best == 1:
        node.proven, node.mean = True, best


@inline
def unselected(rules: Rules, tree: Tree, number: int) -> Cells:
    """The moves of a selective tree's node that have not had an edge."""
    cells = load(tree.nodes[number].candidates)
    for i in range(tree.nodes[number].edges):
        cells ^= cell_of(rules, cells, tree.edges[number, i].move)
    return cells


@inline
def _try_the_rest(rules: Rules, tree: Tree, number: int) -> None:
    """They take the place of the lost edges. The first stays, to be played if all others lose."""
    node, rest = tree.nodes[number], unselected(rules, tree, number)
    node.candidates, node.edges, node.visits = rest, 1, tree.edges[number, 0].visits
    node.value, node.mean, node.total, node.weight = -1, -1, -1, 1
    _add_edges(rules, tree, number, rest, 1 / SELECTED)
