"""What the dense network sees of a position, and how its outputs are read.

Features are 0 or 1. They name the sides first and second player, not mover and opponent, because
odd and even rows mean different things to those two. A position that leans to the right is
mirrored, so the network has half as many to learn. In order:

    1        the second player is to move
    moves    this move wins at once
    moves    this move leaves the opponent no win at once
    cells    this cell is playable
    then for the first player, and again for the second:
    cells    has a stone here
    cells    would complete a line on this empty cell
    lines    holds this line alone, with at least one stone
    lines    and with at least two

The outputs are the first player's move logits, the second player's, and the first player's value
before tanh. graph.py builds the same into the ONNX file.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.bitboards import (
    completing_cells,
    in_column,
    mirror,
    mirror_move,
    move_of,
    playable,
    safe_moves,
    winning_moves,
)
from inarow.game.bits import Cells, CellSets, count, index_of, lowest
from inarow.game.positions import Floats, Positions, stones_of
from inarow.game.rules import Rules, line_cells
from inarow.search.constant_rules import ConstantRules
from inarow.support.jit import inline, kernel

Flags = NDArray[np.uint8]
Indices = NDArray[np.int32]
SECOND_TO_MOVE = 0  # that feature's index
VERSION = 1  # weights trained on another version of the features cannot be trained further
LEAN_OF_ANY, LEAN_OF_OWN = 16, 1  # a stone's weight, per column right of the middle


class Encoded(NamedTuple):
    features: Flags  # (n, features)
    mirrored: NDArray[np.bool_]  # (n,)


class FeatureList(NamedTuple):
    """The same, as the numbers of the features that are 1."""

    features: Indices  # position i has those from `starts[i]` to `starts[i + 1]`
    starts: Indices  # (n + 1,)
    mirrored: NDArray[np.bool_]  # (n,)
    second: NDArray[np.bool_]  # (n,) whether the second player is to move


def feature_count(rules: Rules) -> int:
    return 1 + 2 * rules.moves + 5 * rules.cells + 4 * len(line_cells(rules))


def output_count(rules: Rules) -> int:
    return 2 * rules.moves + 1


def encode(rules: Rules, positions: Positions) -> Encoded:
    listed = feature_list(ConstantRules(rules), line_cells(rules), positions)
    features = np.zeros((len(positions), feature_count(rules)), np.uint8)
    features[np.arange(len(positions)).repeat(np.diff(listed.starts)), listed.features] = 1
    return Encoded(features, listed.mirrored)


def decode(rules: Rules, features: Flags, mirrored: NDArray, outputs: Floats) -> tuple[Floats, ...]:
    """The logits and the value, for the mover and the board as it really is."""
    return read_outputs(ConstantRules(rules), features[:, SECOND_TO_MOVE] > 0, mirrored, outputs)


@kernel
def read_outputs(
    rules: Rules, second: NDArray[np.bool_], mirrored: NDArray[np.bool_], outputs: Floats
) -> tuple[Floats, Floats]:
    logits = np.empty((len(outputs), rules.moves), np.float32)
    values = np.empty(len(outputs), np.float32)
    for i in range(len(outputs)):
        for move in range(rules.moves):
            seen_as = mirror_move(rules, move) if mirrored[i] else move
            logits[i, move] = outputs[i, second[i] * rules.moves + seen_as]
        values[i] = np.tanh(outputs[i, 2 * rules.moves]) * (1 - 2 * second[i])
    return logits, values


@kernel
def feature_list(rules: Rules, lines: CellSets, positions: Positions) -> FeatureList:
    size, most = len(positions), 2 + 2 * rules.moves + 3 * rules.rows * rules.columns
    features = np.empty(size * (most + 2 * len(lines)), np.int32)
    starts, flags = np.zeros(size + 1, np.int32), np.empty((2, size), np.bool_)
    for i in range(size):
        own, other = stones_of(positions, i)
        flags[0, i], flags[1, i] = _lean(rules, own, other) > 0, count(own | other) & 1
        if flags[0, i]:
            own, other = mirror(rules, own), mirror(rules, other)
        starts[i + 1] = _list_features(rules, lines, own, other, features, starts[i])
    return FeatureList(features[: starts[size]], starts, flags[0], flags[1])


@inline
def _lean(rules: Rules, own: Cells, other: Cells) -> int:
    lean = 0
    for column in range(rules.columns):
        weight = LEAN_OF_ANY * count(in_column(rules, own | other, column))
        weight += LEAN_OF_OWN * count(in_column(rules, own, column))
        lean += weight * (2 * column + 1 - rules.columns)
    return lean


@inline
def _list_features(
    rules: Rules, lines: CellSets, own: Cells, other: Cells, out: Indices, size: int
) -> int:
    """Adds to the first `size` entries of `out`, and returns their new number.

    A line's features are written whether they count or not, as a branch would be mispredicted.
    """
    cells, empty = rules.rows * rules.columns, ~(own | other)
    out[size], is_seconds_turn = SECOND_TO_MOVE, count(own | other) & 1
    first, second = (other, own) if is_seconds_turn else (own, other)
    size += is_seconds_turn
    size = _list_moves(rules, winning_moves(rules, own, other), 1, out, size)
    size = _list_moves(rules, safe_moves(rules, own, other), 1 + rules.moves, out, size)
    size = _list_cells(rules, playable(rules, own, other), 1 + 2 * rules.moves, out, size)
    start, per_player = 1 + 2 * rules.moves + cells, 2 * cells + 2 * len(lines)
    for player in range(2):
        stones, at = second if player else first, start + player * per_player
        size = _list_cells(rules, stones, at, out, size)
        size = _list_cells(rules, completing_cells(rules, stones) & empty, at + cells, out, size)
    for i in range(len(lines)):
        firsts, seconds = count(first & lines[i]), count(second & lines[i])
        is_held = (firsts == 0) != (seconds == 0)
        out[np.uint64(size)] = feature = start + 2 * cells + i + per_player * (seconds != 0)
        size += is_held
        out[np.uint64(size)] = feature + len(lines)
        size += is_held & (firsts + seconds > 1)
    return size


@inline
def _list_moves(rules: Rules, cells: Cells, start: int, out: Indices, size: int) -> int:
    while cells:
        out[size] = start + move_of(rules, lowest(cells))
        size, cells = size + 1, cells & cells - 1
    return size


@inline
def _list_cells(rules: Rules, cells: Cells, start: int, out: Indices, size: int) -> int:
    while cells:
        column, row = divmod(index_of(lowest(cells)), rules.rows + 1)
        out[size] = start + (rules.rows - 1 - row) * rules.columns + column
        size, cells = size + 1, cells & cells - 1
    return size
