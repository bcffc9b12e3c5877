"""The network's answers on their way into a tree: as priors, and through a cache."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from inarow.game.bitboards import position_key
from inarow.game.bits import Cells, index_of, intrinsic, load, low_word, lowest
from inarow.game.positions import Floats
from inarow.game.rules import Rules
from inarow.search.tree import SELECTED, Tree, is_selective, start_edge, stones_at
from inarow.support.jit import inline

MARGIN = np.float32(7)  # by which a selected move's logit may lie below the best
MARGIN_STEP = np.float32(0.25)


class EvaluationCache(NamedTuple):
    """The network's answers, kept by one thread. It saves time, and never changes a result."""

    keys: NDArray[np.int64]  # (a power of two,)
    outputs: Floats  # (as many, moves + 1) each edge's prior, and last the value
    selected: NDArray[np.int16]  # (as many, moves + 1) the edges' moves, and last their number


def new_cache(rules: Rules, bits: int) -> EvaluationCache:
    """With `2 ** bits` entries for Connect Four, and as many as take that room for other boards."""
    size = 2 ** max(0, bits + 3 - rules.moves.bit_length())
    return EvaluationCache(
        np.zeros(size, np.int64),
        np.zeros((size, rules.moves + 1), np.float32),
        np.zeros((0 if rules.gravity else size, rules.moves + 1), np.int16),
    )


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
    rules: Rules,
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
    if is_selective(rules, tree):
        cells, selected = load(tree.nodes[leaf].candidates), cache.selected[place]
        selected[-1] = size = _select_moves(rules, cells, logits, selected, outputs)
    else:
        for i in range(size):
            outputs[i] = logits[edges[i].move]
    top, total = np.float32(-np.inf), np.float32(0)
    for i in range(size):
        top = max(top, outputs[i])
    for i in range(size):
        outputs[i] = np.exp((outputs[i] - top) / np.float32(temperature))
        total += outputs[i]
    for i in range(size):
        outputs[i] /= total
    outputs[-1] = value


@inline
def _select_moves(rules: Rules, cells: Cells, logits: Floats, moves: NDArray, kept: Floats) -> int:
    """Puts the best of the cells into `moves`, their logits into `kept`, and counts them."""
    size, top = 0, np.float32(-np.inf)
    for column in range(rules.columns):
        rest = low_word(cells >> column * (rules.rows + 1)) & (1 << rules.rows) - 1
        while rest:
            moves[size] = move = (rules.rows - 1 - index_of(lowest(rest))) * rules.columns + column
            kept[size], top = logits[move], max(top, logits[move])
            size, rest = size + 1, rest & rest - 1
    # Counting again with a narrower margin is quicker than sorting.
    margin, within = MARGIN + MARGIN_STEP, SELECTED + 1
    while within > SELECTED and margin:
        margin, within = margin - MARGIN_STEP, 0
        for i in range(size):
            within += kept[i] >= top - margin
    within = 0
    for i in range(size):
        moves[within], kept[within] = moves[i], kept[i]
        within += kept[i] >= top - margin
    return min(max(within, 1), SELECTED)  # even a broken network must leave a move


@inline
def read_cache(rules: Rules, cache: EvaluationCache, key: int, tree: Tree, leaf: int) -> bool:
    """Gives the leaf its priors and its value, if the cache has them."""
    node, place = tree.nodes[leaf], key & (len(cache.keys) - 1)
    if cache.keys[place] != key:
        return False
    if is_selective(rules, tree):
        node.edges = cache.selected[place, -1]
        for i in range(node.edges):
            start_edge(tree.edges[leaf, i], cache.selected[place, i], 0)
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
