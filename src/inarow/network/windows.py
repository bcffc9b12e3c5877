"""The window network, for large boards, as it plays.

Its table has four vectors for each code of window_codes.py. A cell has a code for each direction,
and the sums below are over those.

    first       relu(the sum of FIRST)
    arriving    the sum of first * SEND * DECAY ** distance, over the other cells in that direction
    hidden      relu(the sum of SECOND + arriving * TAKE)
    pooled      the sum of `hidden` over all cells times SUM_SCALE, and its maximum
    query, v    dense layers on `pooled`
    logit       hidden · query, or FAR for a cell that window_codes.py leaves out
    value       tanh(v)

So `first` sees a fork on one cell, and `hidden` a threat that prepares another on the same line.
No weight belongs to a place on the board, so all symmetries hold by construction.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.positions import Floats, Positions, stones_of
from inarow.game.rules import SIDES, Rules
from inarow.network.compiled import CompiledNetwork, Weights
from inarow.network.vectors import (
    LANES,
    add_to,
    aligned,
    filled,
    maximum,
    pack_layers,
    read,
    total,
    write,
)
from inarow.network.window_codes import (
    CODES,
    COLUMN,
    FIELDS,
    MOVE,
    NO_MOVE,
    ROW,
    CellList,
    Coding,
    coding_of,
    lines_through,
    list_cells,
)
from inarow.support.jit import inline, kernel

FIRST, SEND, TAKE, SECOND = PARTS = range(4)
DECAY = 0.75
POWERS = (DECAY ** np.outer([1, -1], range(SIDES[-1]))).astype(np.float32)
SUM_SCALE = 1 / 16
FAR = -1000.0


class Packed(NamedTuple):
    coding: Coding
    table: Floats
    layers: Floats  # these two as `pack_layers` gives them
    shapes: NDArray[np.int64]

    @kernel
    def evaluate(self, rules: Rules, positions: Positions) -> tuple[Floats, Floats]:
        coding, table, layers, shapes = self
        logits = np.full((len(positions), rules.moves), FAR, np.float32)
        values = np.empty(len(positions), np.float32)
        lines, channels = np.empty_like(coding.blank), table.shape[2]
        room = np.empty((rules.rows * rules.columns, FIELDS), np.int32)
        vectors = np.empty((2, len(room), channels), np.float32)
        carried = np.empty((len(lines), LANES), np.float32)
        signals = np.empty((len(shapes) + 1, shapes.max()), np.float32)  # each layer's input
        for i in range(len(positions)):
            own, other = stones_of(positions, i)
            cells = room[: list_cells(rules, coding, own, other, lines, room)]
            pool_cells(table, cells, vectors[0], vectors[1], carried, signals[0])
            _dense_layers(layers, shapes, signals)
            values[i] = np.tanh(signals[-1, channels])
            score_moves(cells, vectors[1], signals[-1], logits[i])
        return logits, values


def window_network(rules: Rules, weights: Weights) -> CompiledNetwork:
    """The quick way to run `window_graph` of the same weights.

    They are the table, of shape (codes, parts, channels), and then each dense layer's kernel and
    bias. The last layer gives the query and then v. The channels fill whole vectors.
    """
    table, *dense = weights
    return CompiledNetwork(rules, Packed(coding_of(rules), aligned(table), *pack_layers(dense)))


@inline
def pool_cells(
    table: Floats, cells: CellList, first: Floats, hidden: Floats, carried: Floats, pooled: Floats
) -> None:
    """Fills in `first`, `hidden` and `pooled` for one position's cells."""
    channels = table.shape[2]
    for lane in range(0, channels, LANES):
        for cell in range(len(cells)):
            one = two = filled(0)
            for field in range(CODES, FIELDS):
                one = one + read(table, entry(table, cells[cell, field], FIRST) + lane)
                two = two + read(table, entry(table, cells[cell, field], SECOND) + lane)
            write(first, cell * channels + lane, maximum(one, filled(0)))
            write(hidden, cell * channels + lane, two)
    spread(table, SEND, TAKE, cells, first, hidden, carried, None, None)
    for lane in range(0, channels, LANES):
        sums = tops = filled(0)
        for cell in range(len(cells)):
            vector = maximum(read(hidden, cell * channels + lane), filled(0))
            write(hidden, cell * channels + lane, vector)
            sums, tops = sums + vector, maximum(tops, vector)
        write(pooled, lane, sums * filled(SUM_SCALE))
        write(pooled, channels + lane, tops)


@inline
def entry(table: Floats, code: int, part: int) -> int:
    return (code * (SECOND + 1) + part) * table.shape[2]


@inline
def spread(
    table: Floats,
    send: int,
    take: int,
    cells: CellList,
    sent: Floats,
    taken: Floats,
    carried: Floats,
    factors: Floats | None,
    gradient: Floats | None,
) -> None:
    """Adds to `taken` what arrives of `sent`. Times `factors`, that is the `gradient` of `take`.

    The list has the cells of each line in order, so a running sum in either direction will do. It
    is `carried` as if all its cells lay at the line's start.
    """
    channels = table.shape[2]
    for lane in range(0, channels, LANES):
        for back in range(2):
            for line in range(len(carried)):
                write(carried, line * LANES, filled(0))
            for turn in range(len(cells)):
                cell = len(cells) - 1 - turn if back else turn
                here = cell * channels + lane
                message, vector = read(sent, here), read(taken, here)
                through = lines_through(np.int64(cells[cell, ROW]), np.int64(cells[cell, COLUMN]))
                for direction in range(len(through)):
                    line, place = through[direction][0] * LANES, np.uint64(through[direction][1])
                    code, earlier = cells[cell, CODES + direction], read(carried, line)
                    arriving = earlier * filled(POWERS[back, place])
                    vector = vector + arriving * read(table, entry(table, code, take) + lane)
                    if factors is not None:
                        part = arriving * read(factors, here)
                        add_to(gradient, entry(table, code, take) + lane, part)
                    leaving = message * read(table, entry(table, code, send) + lane)
                    write(carried, line, earlier + leaving * filled(POWERS[1 - back, place]))
                write(taken, here, vector)


@inline
def score_moves(cells: CellList, hidden: Floats, query: Floats, logits: Floats) -> None:
    channels = hidden.shape[1]
    for cell in range(len(cells)):
        products = filled(0)
        for lane in range(0, channels, LANES):
            products = products + read(hidden, cell * channels + lane) * read(query, lane)
        if cells[cell, MOVE] != NO_MOVE:
            logits[cells[cell, MOVE]] = total(products)


@inline
def _dense_layers(layers: Floats, shapes: NDArray[np.int64], signals: Floats) -> None:
    start = 0
    for depth in range(len(shapes)):
        inputs, width = shapes[depth, 0] - 1, shapes[depth, 1]
        for lane in range(0, width, LANES):
            vector = read(layers, start + inputs * LANES)
            for i in range(inputs):
                vector = vector + filled(signals[depth, i]) * read(layers, start + i * LANES)
            if depth < len(shapes) - 1:
                vector = maximum(vector, filled(0))
            write(signals, (depth + 1) * signals.shape[1] + lane, vector)
            start += (inputs + 1) * LANES
