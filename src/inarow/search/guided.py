"""AlphaZero's search for many positions at once, so that the network sees large batches.

Each slot of a forest works on one position's tree. In a round, every slot runs until it needs a
leaf evaluated, and takes the next position when its own is done. No tree affects another.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.bitboards import cell_of, playable, winning_moves
from inarow.game.positions import Floats, Positions, stones_of
from inarow.game.rules import Rules
from inarow.search.memory import Memory, expect, recall, remember
from inarow.search.tree import (
    EDGE,
    NONE,
    ROOT,
    Record,
    Records,
    Tree,
    back_up,
    create,
    find,
    node_type,
    select,
    stones_at,
)
from inarow.support.jit import inline

# From positions to the logits of their moves, and their values.
Evaluate = Callable[[Positions], tuple[Floats, Floats]]

SLOTS = 256  # enough for fast matrix products, few enough to stay in the processor's cache
MOST_EDGES = 7 * 2**20  # in all slots together
WALKS_PER_SIM = 3  # a walk that ends on a known position adds no node, so walks need a limit too

SLOT = np.dtype(
    [(name, np.int64) for name in ("position", "size", "walks", "depth", "leaf", "key")], align=True
)


class Search(NamedTuple):
    sims: int  # the most positions in a tree, the root included
    exploration: float = 1.5
    caution: float = 0.1
    temperature: float = 1.5  # flattens the network's policy


class Findings(NamedTuple):
    """For each position and move. One without an edge has no prior, and counts as proven lost."""

    priors: Floats
    visits: Floats
    means: Floats
    proven: NDArray[np.bool_]


class Forest(NamedTuple):
    slots: Records
    nodes: Records
    edges: Records
    table: NDArray[np.int32]
    path: NDArray[np.int32]
    leaves: Positions  # those that wait for the network
    askers: NDArray[np.int64]  # the slot of each of those
    busy: NDArray[np.int64]  # slots with a leaf that may be in memory
    started: NDArray[np.int64]  # (1,) how many positions have been given a slot


def search(
    rules: Rules, settings: Search, evaluate: Evaluate, memory: Memory, positions: Positions
) -> Findings:
    shape = (len(positions), rules.moves)
    findings = Findings(
        np.zeros(shape, np.float32),
        np.zeros(shape, np.float32),
        np.full(shape, -1, np.float32),
        np.ones(shape, np.bool_),
    )
    forest = _new_forest(rules, settings.sims, positions)
    logits, values = np.empty((0, rules.moves), np.float32), np.empty(0, np.float32)
    while waiting := _round(rules, settings, forest, memory, positions, logits, values, findings):
        logits, values = evaluate(forest.leaves[:waiting])
    return findings


def _new_forest(rules: Rules, sims: int, positions: Positions) -> Forest:
    size = max(1, min(SLOTS, len(positions), MOST_EDGES // (sims * rules.moves)))
    return Forest(
        np.full(size, NONE, SLOT),
        np.empty((size, sims), node_type(positions.dtype)),
        np.empty((size, sims, rules.moves), EDGE),
        np.empty((size, 2 << (sims - 1).bit_length()), np.int32),
        np.empty((size, rules.cells, 2), np.int32),
        np.empty((size, 2), positions.dtype),
        np.arange(size),
        np.empty(size, np.int64),
        np.zeros(1, np.int64),
    )


@inline
def _round(
    rules: Rules,
    settings: Search,
    forest: Forest,
    memory: Memory,
    positions: Positions,
    logits: Floats,
    values: Floats,
    findings: Findings,
) -> int:
    """Takes the network's answers to the last round, and returns how many leaves now wait.

    A look into memory takes as long as a walk. So each slot only announces its leaf, and looks
    after the others have had their turn.
    """
    busy = len(logits) or len(forest.slots)
    for turn in range(busy):
        forest.busy[turn] = forest.askers[turn]
    answers, waiting = len(logits), 0
    while busy:
        turns, busy = busy, 0
        for turn in range(turns):
            i = forest.busy[turn]
            slot = forest.slots[i]
            tree = Tree(forest.nodes[i], forest.edges[i], forest.table[i], forest.path[i])
            if answers:
                heat = settings.temperature
                remember(memory, slot.key, tree, slot.leaf, logits[turn], values[turn], heat)
            if slot.leaf != NONE:
                if not recall(memory, slot.key, tree, slot.leaf):
                    forest.leaves[waiting, 0] = tree.nodes[slot.leaf].own
                    forest.leaves[waiting, 1] = tree.nodes[slot.leaf].other
                    forest.askers[waiting] = i
                    waiting += 1
                    continue
                back_up(tree, slot.depth)
            if _next_leaf(rules, settings, forest.started, tree, slot, positions, findings):
                slot.key = expect(rules, memory, tree, slot.leaf)
                forest.busy[busy] = i
                busy += 1
        answers = 0
    return waiting


@inline
def _next_leaf(
    rules: Rules,
    settings: Search,
    started: NDArray[np.int64],
    tree: Tree,
    slot: Record,
    positions: Positions,
    findings: Findings,
) -> bool:
    """Searches on until the slot has a leaf, or no position is left."""
    slot.leaf = NONE
    while slot.leaf == NONE:
        if slot.position == NONE:
            if started[0] == len(positions):
                return False
            slot.position = started[0]
            started[0] += 1
            _plant(rules, tree, slot, positions, findings)
        elif _is_done(settings, tree, slot):
            _report(tree, slot.position, findings)
            slot.position = NONE
        else:
            _walk(rules, settings, tree, slot)
    return True


@inline
def _plant(
    rules: Rules, tree: Tree, slot: Record, positions: Positions, findings: Findings
) -> None:
    own, other = stones_of(positions, slot.position)
    wins = winning_moves(rules, own, other)
    if wins:
        for move in range(rules.moves):
            if cell_of(rules, wins, move):
                findings.priors[slot.position, move] = findings.means[slot.position, move] = 1
        slot.position = NONE
        return
    for place in range(len(tree.table)):
        tree.table[place] = NONE
    create(rules, tree, ROOT, own, other)
    slot.size, slot.walks, slot.depth = 1, 0, 0
    slot.leaf = ROOT if tree.nodes[ROOT].edges > 1 else NONE


@inline
def _is_done(settings: Search, tree: Tree, slot: Record) -> bool:
    spent = slot.size == settings.sims or slot.walks == WALKS_PER_SIM * settings.sims
    return spent or tree.nodes[ROOT].proven


@inline
def _walk(rules: Rules, settings: Search, tree: Tree, slot: Record) -> None:
    """Goes down to a leaf for the network, or else to a known value, which it backs up."""
    slot.walks += 1
    number, depth = ROOT, 0
    while not tree.nodes[number].proven:
        node = tree.nodes[number]
        if number == ROOT and node.visits < node.edges and settings.sims > 2 * node.edges:
            choice = int(node.visits)  # one look at each move, however the policy dislikes it
        else:
            choice = select(tree, number, settings.exploration, settings.caution)
        edge = tree.edges[number, choice]
        tree.path[depth, 0], tree.path[depth, 1] = number, choice
        depth += 1
        if edge.child == NONE:
            if not _link(rules, tree, slot, node, edge):
                break
            leaf = tree.nodes[edge.child]
            # A forced move needs no network, so the walk goes on while the tree has room.
            if not leaf.proven and (leaf.edges > 1 or slot.size == settings.sims):
                slot.leaf, slot.depth = edge.child, depth
                return
        number = edge.child
    back_up(tree, depth)


@inline
def _link(rules: Rules, tree: Tree, slot: Record, node: Record, edge: Record) -> bool:
    """Gives an edge its child, and says whether that is a new position."""
    own, other = stones_at(node)
    own, other = other, own | cell_of(rules, playable(rules, own, other), edge.move)
    place = find(rules, tree, own, other)
    is_new = tree.table[place] == NONE
    if is_new:
        tree.table[place] = slot.size
        create(rules, tree, slot.size, own, other)
        slot.size += 1
    edge.child = tree.table[place]
    return is_new


@inline
def _report(tree: Tree, position: int, findings: Findings) -> None:
    root = tree.nodes[ROOT]
    for i in range(root.edges):
        edge = tree.edges[ROOT, i]
        findings.priors[position, edge.move] = edge.prior
        findings.visits[position, edge.move] = edge.visits
        findings.means[position, edge.move] = edge.mean if edge.visits else root.value
        findings.proven[position, edge.move] = edge.proven
