"""The network's answers that a search keeps, so as not to ask twice."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from inarow.game.bitboards import position_key
from inarow.game.bits import intrinsic
from inarow.game.positions import Floats
from inarow.game.rules import Rules
from inarow.search.tree import Tree, stones_at
from inarow.support.jit import inline


class Memory(NamedTuple):
    """What one thread keeps between searches. It saves time, and never changes a result."""

    keys: NDArray[np.int64]  # (a power of two,)
    outputs: Floats  # (as many, moves + 1) each edge's prior, and last the value


def new_memory(rules: Rules, bits: int) -> Memory:
    """With `2 ** bits` entries for Connect Four, and as many as take that room for other boards."""
    size = 2 ** max(0, bits + 3 - rules.moves.bit_length())
    return Memory(np.zeros(size, np.int64), np.zeros((size, rules.moves + 1), np.float32))


@inline
def expect(rules: Rules, memory: Memory, tree: Tree, leaf: int) -> int:
    """The leaf's key. Its entry starts on its way to the processor's cache."""
    own, other = stones_at(tree.nodes[leaf])
    key = position_key(rules, own, other)
    place = key & (len(memory.keys) - 1)
    _prefetch(memory.keys[place:])
    _prefetch(memory.outputs[place])
    _prefetch(memory.outputs[place, rules.moves :])
    return key


@inline
def remember(
    memory: Memory, key: int, tree: Tree, leaf: int, logits: Floats, value: float, heat: float
) -> None:
    """Stores the softmax of the logits over `heat`, for the leaf's edges."""
    size, edges = tree.nodes[leaf].edges, tree.edges[leaf]
    place = key & (len(memory.keys) - 1)
    memory.keys[place] = key
    outputs = memory.outputs[place]
    top, total = np.float32(-np.inf), np.float32(0)
    for i in range(size):
        top = max(top, logits[edges[i].move])
    for i in range(size):
        outputs[i] = np.exp((logits[edges[i].move] - top) / np.float32(heat))
        total += outputs[i]
    for i in range(size):
        outputs[i] /= total
    outputs[-1] = value


@inline
def recall(memory: Memory, key: int, tree: Tree, leaf: int) -> bool:
    """Gives the leaf its priors and its value, if they are in memory."""
    node, place = tree.nodes[leaf], key & (len(memory.keys) - 1)
    if memory.keys[place] != key:
        return False
    for i in range(node.edges):
        edge = tree.edges[leaf, i]
        edge.prior = edge.lure = memory.outputs[place, i]
    node.value = node.mean = memory.outputs[place, -1]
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
