"""The window network's work on cells as TensorFlow operations, with their gradients.

They run the kernels that play, one position at a time, so a position's vectors stay in the
processor's cache. TensorFlow's own gathers and segment sums take about ten times as long.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.game.positions import Floats
from inarow.network.architecture import call_kernel, tf
from inarow.network.vectors import LANES, add_to, filled, read, where_positive, write
from inarow.network.window_codes import CODES, FIELDS, LINES, MOVE, NO_MOVE, CellList
from inarow.network.windows import (
    FAR,
    FIRST,
    SECOND,
    SEND,
    SUM_SCALE,
    TAKE,
    entry,
    pool_cells,
    score_moves,
    spread,
)
from inarow.support.jit import inline, kernel

Starts = NDArray[np.int32]  # as `cell_list` gives them


def hidden_and_pooled(table: Any, cells: Any, starts: Any) -> Any:
    @tf.custom_gradient
    def operation(table: Any) -> Any:
        outputs = call_kernel(_forward, [table, cells, starts], 2)
        outputs[1].set_shape([None, 2 * table.shape[2]])

        def gradient(*upstream: Any) -> Any:
            (result,) = call_kernel(_backward, [table, cells, starts, *upstream], 1)
            return tf.reshape(result, table.shape)

        return outputs, gradient

    return operation(table)


def move_logits(moves: int, hidden: Any, queries: Any, cells: Any, starts: Any) -> Any:
    @tf.custom_gradient
    def operation(hidden: Any, queries: Any) -> Any:
        given = [hidden, queries, cells, starts]
        (logits,) = call_kernel(lambda *arrays: _score(moves, *arrays), given, 1)
        logits.set_shape([None, moves])
        return logits, lambda upstream: call_kernel(_score_backward, [*given, upstream], 2)

    return operation(hidden, queries)


@kernel
def _forward(table: Floats, cells: CellList, starts: Starts) -> tuple[Floats, Floats]:
    channels = table.shape[2]
    hidden = np.empty((len(cells), channels), np.float32)
    pooled = np.empty((len(starts) - 1, 2 * channels), np.float32)
    first = np.empty((LINES * LINES, channels), np.float32)
    carried = np.empty((4 * LINES, LANES), np.float32)
    for i in range(len(pooled)):
        own = cells[starts[i] : starts[i + 1]]
        pool_cells(table, own, first, hidden[starts[i] :], carried, pooled[i])
    return hidden, pooled


@kernel
def _backward(
    table: Floats, cells: CellList, starts: Starts, of_hidden: Floats, of_pooled: Floats
) -> Floats:
    """The table's gradient. A name with `of_` is the gradient of what follows."""
    channels, of_table = table.shape[2], np.zeros(table.shape, np.float32)
    room = np.empty((4, LINES * LINES, channels), np.float32)
    first, hidden, of_first, of_second = room[0], room[1], room[2], room[3]
    carried, pooled = np.empty((4 * LINES, LANES), np.float32), np.empty(2 * channels, np.float32)
    for i in range(len(of_pooled)):
        own = cells[starts[i] : starts[i + 1]]
        pool_cells(table, own, first, hidden, carried, pooled)
        for lane in range(0, channels, LANES):
            of_sum = read(of_pooled[i], lane) * filled(SUM_SCALE)
            top, of_top = read(pooled, channels + lane), read(of_pooled[i], channels + lane)
            for cell in range(len(own)):
                here = cell * channels + lane
                vector = read(hidden, here)
                left = where_positive(top - vector, of_top)  # the first of equals takes it all
                total = read(of_hidden, starts[i] * channels + here) + of_sum + (of_top - left)
                write(of_second, here, where_positive(vector, total))
                write(of_first, here, filled(0))
                of_top = left
        _add_to_codes(own, hidden, of_second, SECOND, of_table)
        spread(table, SEND, TAKE, own, first, hidden, carried, of_second, of_table)
        spread(table, TAKE, SEND, own, of_second, of_first, carried, first, of_table)
        _add_to_codes(own, first, of_first, FIRST, of_table)
    return of_table


@inline
def _add_to_codes(
    cells: CellList, vectors: Floats, of_vectors: Floats, part: int, of_table: Floats
) -> None:
    channels = of_table.shape[2]
    for lane in range(0, channels, LANES):
        for cell in range(len(cells)):
            here = cell * channels + lane
            of_sum = where_positive(read(vectors, here), read(of_vectors, here))
            for field in range(CODES, FIELDS):
                add_to(of_table, entry(of_table, cells[cell, field], part) + lane, of_sum)


@kernel
def _score(moves: int, hidden: Floats, queries: Floats, cells: CellList, starts: Starts) -> Floats:
    logits = np.full((len(queries), moves), FAR, np.float32)
    for i in range(len(queries)):
        score_moves(cells[starts[i] : starts[i + 1]], hidden[starts[i] :], queries[i], logits[i])
    return logits


@kernel
def _score_backward(
    hidden: Floats, queries: Floats, cells: CellList, starts: Starts, of_logits: Floats
) -> tuple[Floats, Floats]:
    channels = hidden.shape[1]
    of_hidden, of_queries = np.empty(hidden.shape, np.float32), np.empty(queries.shape, np.float32)
    for i in range(len(queries)):
        for lane in range(0, channels, LANES):
            query, of_query = read(queries[i], lane), filled(0)
            for cell in range(starts[i], starts[i + 1]):
                move = cells[cell, MOVE]
                of_logit = filled(0 if move == NO_MOVE else of_logits[i, move])
                write(of_hidden, cell * channels + lane, of_logit * query)
                of_query = of_query + of_logit * read(hidden, cell * channels + lane)
            write(of_queries[i], lane, of_query)
    return of_hidden, of_queries
