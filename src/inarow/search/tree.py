"""One tree of the search in puct.py: its arrays, and the steps that select, expand and back up.

Move orders that reach the same position share a node, so a tree is really a graph. A node's mean is
therefore worked out afresh from its edges on each visit, instead of being summed up over time.

Between simulations these hold:
- A position has at most one node, and in none can the mover win at once.
- A node's visits are the sum of its edges' visits.
- An edge's mean and proof are its child's, negated, as of that edge's last visit. The child may
  have learnt more since, through another parent.
- A proven node's mean is the game's exact outcome, and the search never goes below it again.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from inarow.game.bitboards import move_of, playable, position_key, safe_moves, sensible
from inarow.game.bits import Cells, intrinsic, load, lowest
from inarow.game.positions import Floats
from inarow.game.rules import Rules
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
_EDGE_BITS = 9
Record = Any  # one entry of such an array, whose fields Numba reads as attributes
Records = Any


@functools.cache
def node_type(cells: np.dtype) -> np.dtype:
    """Values are from the side of the node's mover. A proven value is exactly -1, 0 or 1."""
    fields = [
        ("own", cells),  # the mover's stones
        ("other", cells),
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
def add_node(rules: Rules, tree: Tree, number: int, own: Cells, other: Cells) -> None:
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
        edge.move, edge.prior_term = move_of(rules, lowest(cells)), 1
        node.edges += 1
        cells &= cells - 1
    node.total, node.weight = 0, node.edges > 1  # a forced move has no value of its own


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
def back_up(tree: Tree, depth: int) -> None:
    """Counts a visit along the first `depth` steps of the path, and renews means and proofs.

        V(s) = (v(s) + sum of N(s, a) * Q(s, a)) / (1 + sum of N(s, a))

    The sums leave out moves that are proven lost. A node with one edge has no v(s), and no 1.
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
        else:
            edge.prior_term = edge.prior / (edge.visits + one)
            total, weight = total + edge.visits * edge.mean, weight + edge.visits
        node.total, node.weight = total, weight
        if weight:  # else its only move is lost, and the proof below gives the mean
            node.mean = total / weight
        if edge.proven:
            _try_to_prove(tree, number)


@inline
def _try_to_prove(tree: Tree, number: int) -> None:
    """A node is proven by one move that wins, or when all its moves are proven."""
    node = tree.nodes[number]
    best, all_proven = -1.0, True
    for i in range(node.edges):
        edge = tree.edges[number, i]
        all_proven &= edge.proven
        if edge.proven:
            best = max(best, edge.mean)
    if all_proven or best == 1:
        node.proven, node.mean = True, best


class EvaluationCache(NamedTuple):
    """The network's answers, kept by one thread. It saves time, and never changes a result."""

    keys: NDArray[np.int64]  # (a power of two,)
    outputs: Floats  # (as many, moves + 1) each edge's prior, and last the value


def new_cache(rules: Rules, bits: int) -> EvaluationCache:
    """With `2 ** bits` entries for Connect Four, and as many as take that room for other boards."""
    size = 2 ** max(0, bits + 3 - rules.moves.bit_length())
    return EvaluationCache(np.zeros(size, np.int64), np.zeros((size, rules.moves + 1), np.float32))


@inline
def prefetch_key(rules: Rules, cache: EvaluationCache, tree: Tree, leaf: int) -> int:
    """The leaf's key. Its entry starts on its way to the processor's cache."""
    own, other = stones_at(tree.nodes[leaf])
    key = position_key(rules, own, other)
    place = key & (len(cache.keys) - 1)
    _prefetch(cache.keys[place:])
    _prefetch(cache.outputs[place])
    _prefetch(cache.outputs[place, rules.moves :])
    return key


@inline
def write_cache(
    cache: EvaluationCache,
    key: int,
    tree: Tree,
    leaf: int,
    logits: Floats,
    value: float,
    temperature: float,
) -> None:
    """Stores the softmax of the logits over `temperature`, for the leaf's edges."""
    size, edges = tree.nodes[leaf].edges, tree.edges[leaf]
    place = key & (len(cache.keys) - 1)
    cache.keys[place] = key
    outputs = cache.outputs[place]
    top, total = np.float32(-np.inf), np.float32(0)
    for i in range(size):
        top = max(top, logits[edges[i].move])
    for i in range(size):
        outputs[i] = np.exp((logits[edges[i].move] - top) / np.float32(temperature))
        total += outputs[i]
    for i in range(size):
        outputs[i] /= total
    outputs[-1] = value


@inline
def read_cache(cache: EvaluationCache, key: int, tree: Tree, leaf: int) -> bool:
    """Gives the leaf its priors and its value, if the cache has them."""
    node, place = tree.nodes[leaf], key & (len(cache.keys) - 1)
    if cache.keys[place] != key:
        return False
    for i in range(node.edges):
        edge = tree.edges[leaf, i]
        edge.prior = edge.prior_term = cache.outputs[place, i]
    node.value = node.mean = cache.outputs[place, -1]
    node.total = node.weight * node.value
    return True


@intrinsic
def _prefetch(_: Any, array: Any) -> Any:
    """Starts loading an array's first entry, and does not wait for it."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, *args).data
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *3 * [cgutils.int32_t]])
        prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        read_and_keep_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(prefetch, [builder.bitcast(data, cgutils.voidptr_t), *read_and_keep_data])

    return types.void(array), generate
