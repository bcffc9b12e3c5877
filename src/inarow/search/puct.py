"""AlphaZero's search (PUCT) for many positions at once, so that the network sees large batches.

tree.py has the formulas. Here each slot of a batch grows one position's tree, and takes the next
position when that is done. No tree affects another. A slot is in one of four states:

    free        no `position`. It takes the next one, or stays free if none is left.
    searching   a `position` but no `leaf`. It simulates until it has a leaf, or is done and free.
    ready       a `leaf`, and listed in `ready`. If the cache has the leaf it searches on.
    waiting     a `leaf`, and listed in `waiting`. With the network's answer it searches on.

A round ends when each slot is waiting or has nothing left to do. Then the network is called once.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.bitboards import cell_of, move_of, playable, winning_moves
from inarow.game.bits import lowest
from inarow.game.positions import Floats, Positions, stones_of
from inarow.game.rules import Rules
from inarow.search.cache import EvaluationCache, prefetch_key, read_cache, write_cache
from inarow.search.fours import MOST_FOURS, winning_four
from inarow.search.tree import (
    EDGE,
    NONE,
    ROOT,
    SELECTED,
    Record,
    Records,
    Tree,
    add_node,
    back_up,
    find,
    is_selective,
    node_type,
    select,
    stones_at,
    unselected,
)
from inarow.support.jit import inline

# From positions to the logits of their moves, and their values.
Evaluate = Callable[[Positions], tuple[Floats, Floats]]
# Is called as `run_round` is. A compiled network can run several, with its own answers in between.
Rounds = Callable[..., int]

SLOTS = 256  # enough for fast matrix products, few enough to stay in the processor's cache
MOST_EDGES = 7 * 2**20  # in all slots together
DESCENTS_PER_SIM = 3  # one that ends on a known value adds no node, so they need a limit too

SLOT = np.dtype(
    [
        ("position", np.int64),  # which of those given, or NONE
        ("size", np.int64),  # the nodes in its tree, at most `sims`
        ("descents", np.int64),
        ("leaf", np.int64),  # the node that needs evaluating, or NONE
        ("depth", np.int64),  # of the leaf, which the tree's path leads to
        ("key", np.int64),  # of the leaf, in the cache
    ],
    align=True,
)


class SearchSettings(NamedTuple):
    sims: int  # the most positions in a tree, the root included
    c_puct: float = 1.5
    fpu_reduction: float = 0.1  # first-play urgency: an untried move is this much below its node
    temperature: float = 1.5  # flattens the network's policy
    selective: bool = False  # without gravity: few edges a node, and continuous fours on each leaf
    stops_early: bool = False  # once no other move is likely to catch up with the best


class RootStats(NamedTuple):
    """Each of shape (n, moves). A move with no edge has no prior. If ruled out, it is lost."""

    priors: Floats
    visits: Floats
    means: Floats  # for the mover; of an edge with no visit, the network's value of the root
    proven: NDArray[np.bool_]


class Batch(NamedTuple):
    slots: Records  # (slots,)
    nodes: Records  # these four hold a `Tree` for each slot
    edges: Records
    table: NDArray[np.int32]
    path: NDArray[np.int32]
    leaves: Positions  # (slots, 2) the network's next input, a row for each waiting slot
    waiting: NDArray[np.int64]  # (slots,) the numbers of those slots; at first, of all
    ready: NDArray[np.int64]  # (slots,) the numbers of the ready slots
    started: NDArray[np.int64]  # (1,) how many positions have been given a slot
    stack: Positions | None  # room for `winning_four`; with None, that is not even compiled


def search(
    rules: Rules,
    settings: SearchSettings,
    evaluate: Evaluate,
    cache: EvaluationCache,
    positions: Positions,
    rounds: Rounds | None = None,
) -> RootStats:
    shape = (len(positions), rules.moves)
    stats = RootStats(
        np.zeros(shape, np.float32),
        np.zeros(shape, np.float32),
        np.full(shape, -1, np.float32),
        np.ones(shape, np.bool_),
    )
    batch = _new_batch(rules, settings.sims, settings.selective and not rules.gravity, positions)
    logits, values = np.empty((0, rules.moves), np.float32), np.empty(0, np.float32)
    rounds = rounds or run_round
    while waiting := rounds(rules, settings, batch, cache, positions, logits, values, stats):
        logits, values = evaluate(batch.leaves[:waiting])
    return stats


def _new_batch(rules: Rules, sims: int, selective: bool, positions: Positions) -> Batch:
    width = min(rules.moves, SELECTED) if selective else rules.moves
    size = max(1, min(SLOTS, len(positions), MOST_EDGES // (sims * width)))
    return Batch(
        np.full(size, NONE, SLOT),
        np.empty((size, sims), node_type(positions.dtype)),
        np.empty((size, sims, width), EDGE),
        np.empty((size, 2 << (sims - 1).bit_length()), np.int32),
        np.empty((size, rules.cells, 2), np.int32),
        np.empty((size, 2), positions.dtype),
        np.arange(size),
        np.empty(size, np.int64),
        np.zeros(1, np.int64),
        np.empty((MOST_FOURS, 3), positions.dtype) if selective else None,
    )


@inline
def run_round(
    rules: Rules,
    settings: SearchSettings,
    batch: Batch,
    cache: EvaluationCache,
    positions: Positions,
    logits: Floats,
    values: Floats,
    stats: RootStats,
) -> int:
    """Takes the network's answers to the last round, and returns how many leaves now wait.

    Reading the cache takes as long as a simulation. So a slot only prefetches its leaf's entry, and
    reads it after the others have had their turn.
    """
    ready = len(logits) or len(batch.slots)
    for turn in range(ready):
        batch.ready[turn] = batch.waiting[turn]
    answers, waiting = len(logits), 0
    while ready:
        turns, ready = ready, 0
        for turn in range(turns):
            i = batch.ready[turn]
            slot = batch.slots[i]
            tree = Tree(batch.nodes[i], batch.edges[i], batch.table[i], batch.path[i])
            if answers:
                policy, value = logits[turn], values[turn]
                write_cache(
                    rules, cache, slot.key, tree, slot.leaf, policy, value, settings.temperature
                )
            if slot.leaf != NONE:
                if not read_cache(rules, cache, slot.key, tree, slot.leaf):
                    batch.leaves[waiting, 0] = tree.nodes[slot.leaf].own
                    batch.leaves[waiting, 1] = tree.nodes[slot.leaf].other
                    batch.waiting[waiting] = i
                    waiting += 1
                    continue
                back_up(rules, tree, slot.depth)
            if _next_leaf(rules, settings, batch.started, tree, slot, positions, stats):
                slot.key = prefetch_key(rules, cache, tree, slot.leaf)
                _prove_by_fours(rules, tree, slot, batch.stack, stats)
                batch.ready[ready] = i
                ready += 1
        answers = 0
    return waiting


@inline
def _next_leaf(
    rules: Rules,
    settings: SearchSettings,
    started: NDArray[np.int64],
    tree: Tree,
    slot: Record,
    positions: Positions,
    stats: RootStats,
) -> bool:
    """Searches on until the slot has a leaf, or no position is left."""
    slot.leaf = NONE
    while slot.leaf == NONE:
        if slot.position == NONE:
            if started[0] == len(positions):
                return False
            slot.position = started[0]
            started[0] += 1
            _add_root(rules, tree, slot, positions, stats)
        elif _is_done(settings, tree, slot):
            _read_root(rules, tree, slot.position, stats)
            slot.position = NONE
        else:
            _simulate(rules, settings, tree, slot)
    return True


@inline
def _prove_by_fours(
    rules: Rules, tree: Tree, slot: Record, stack: Positions | None, stats: RootStats
) -> None:
    """If they win the slot's leaf, that needs no network, and the slot is left with none."""
    if stack is None:
        return
    leaf = tree.nodes[slot.leaf]
    own, other = stones_at(leaf)
    cell = winning_four(rules, own, other, stack)
    if cell:
        if slot.leaf == ROOT:
            move = move_of(rules, cell)
            stats.priors[slot.position, move] = stats.means[slot.position, move] = 1
            slot.position = NONE
        leaf.proven, leaf.mean, slot.leaf = True, 1, NONE
        back_up(rules, tree, slot.depth)


@inline
def _add_root(
    rules: Rules, tree: Tree, slot: Record, positions: Positions, stats: RootStats
) -> None:
    """Starts the slot's tree. A position with a win in one is answered at once, and needs none."""
    own, other = stones_of(positions, slot.position)
    wins = winning_moves(rules, own, other)
    if wins:
        for move in range(rules.moves):
            if cell_of(rules, wins, move):
                stats.priors[slot.position, move] = stats.means[slot.position, move] = 1
        slot.position = NONE
        return
    for place in range(len(tree.table)):
        tree.table[place] = NONE
    add_node(rules, tree, ROOT, own, other)
    slot.size, slot.descents, slot.depth = 1, 0, 0
    slot.leaf = ROOT if tree.nodes[ROOT].edges > 1 else NONE


@inline
def _is_done(settings: SearchSettings, tree: Tree, slot: Record) -> bool:
    spent = slot.size == settings.sims or slot.descents == DESCENTS_PER_SIM * settings.sims
    if settings.stops_early and slot.descents % 16 == 15:  # a look at the root takes time too
        spent |= _lead(tree) > (settings.sims - slot.size) / 2
    return spent or tree.nodes[ROOT].proven


@inline
def _lead(tree: Tree) -> float:
    """In visits, of the root's move with the best mean over all others that are not proven lost."""
    most = second = mean = best_mean = -np.inf
    for i in range(tree.nodes[ROOT].edges):
        edge = tree.edges[ROOT, i]
        if not (edge.proven and edge.mean < 0):
            second, best_mean = max(second, min(most, edge.visits)), max(best_mean, edge.mean)
            if edge.visits > most:
                most, mean = edge.visits, edge.mean
    return most - second if mean == best_mean else 0


@inline
def _simulate(rules: Rules, settings: SearchSettings, tree: Tree, slot: Record) -> None:
    """Goes down to a leaf for the network, or else to a known value, which it backs up.

    A value is known if its node is proven, or if an edge's first visit finds its child in the tree.
    """
    slot.descents += 1
    number, depth = ROOT, 0
    while not tree.nodes[number].proven:
        node = tree.nodes[number]
        if number == ROOT and node.visits < node.edges and settings.sims > 2 * node.edges:
            choice = int(node.visits)  # one look at each move, however the policy dislikes it
        else:
            choice = select(tree, number, settings.c_puct, settings.fpu_reduction)
        edge = tree.edges[number, choice]
        tree.path[depth, 0], tree.path[depth, 1] = number, choice
        depth += 1
        if edge.child == NONE:
            if not _link(rules, tree, slot, node, edge):
                break
            leaf = tree.nodes[edge.child]
            # A forced move needs no network, so the descent goes on while the tree has room.
            if not leaf.proven and (leaf.edges > 1 or slot.size == settings.sims):
                slot.leaf, slot.depth = edge.child, depth
                return
        number = edge.child
    back_up(rules, tree, depth)


@inline
def _link(rules: Rules, tree: Tree, slot: Record, node: Record, edge: Record) -> bool:
    """Gives an edge its child, and says whether that is a new position."""
    own, other = stones_at(node)
    own, other = other, own | cell_of(rules, playable(rules, own, other), edge.move)
    place = find(rules, tree, own, other)
    is_new = tree.table[place] == NONE
    if is_new:
        tree.table[place] = slot.size
        add_node(rules, tree, slot.size, own, other)
        slot.size += 1
    edge.child = tree.table[place]
    return is_new


@inline
def _read_root(rules: Rules, tree: Tree, position: int, stats: RootStats) -> None:
    root = tree.nodes[ROOT]
    if is_selective(rules, tree):
        rest = unselected(rules, tree, ROOT)
        while rest:
            move, rest = move_of(rules, lowest(rest)), rest & rest - 1
            stats.means[position, move], stats.proven[position, move] = root.value, False
    for i in range(root.edges):
        edge = tree.edges[ROOT, i]
        stats.priors[position, edge.move] = edge.prior
        stats.visits[position, edge.move] = edge.visits
        stats.means[position, edge.move] = edge.mean if edge.visits else root.value
        stats.proven[position, edge.move] = edge.proven
