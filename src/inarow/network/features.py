"""What a network sees of a position, and how it is run, and how its outputs are read.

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
before tanh. This is the fast path for training. graph.py builds the same into the ONNX file.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from inarow.game.bitboards import (
    completing_cells,
    in_column,
    mirror,
    mirror_move,
    playable,
    safe_moves,
    winning_moves,
)
from inarow.game.bits import Cells, CellSets, count
from inarow.game.positions import Floats, Positions, stones_of, to_boards
from inarow.game.rules import Rules, board_cells, line_cells, move_cells
from inarow.support.errors import InputError
from inarow.support.jit import inline, kernel

Flags = NDArray[np.uint8]
SECOND_TO_MOVE = 0  # that feature's index
VERSION = 1  # weights trained on another version of the features cannot be trained further
LEAN_OF_ANY, LEAN_OF_OWN = 16, 1  # a stone's weight, per column right of the middle


class Encoded(NamedTuple):
    features: Flags  # (n, features)
    mirrored: NDArray[np.bool_]  # (n,)


def feature_count(rules: Rules) -> int:
    return 1 + 2 * rules.moves + 5 * rules.cells + 4 * len(line_cells(rules))


def output_count(rules: Rules) -> int:
    return 2 * rules.moves + 1


def encode(rules: Rules, positions: Positions) -> Encoded:
    size = len(positions)
    encoded = Encoded(np.empty((size, feature_count(rules)), np.uint8), np.empty(size, np.bool_))
    _encode(rules, move_cells(rules), board_cells(rules), line_cells(rules), positions, *encoded)
    return encoded


@kernel
def decode(
    rules: Rules, features: Flags, mirrored: NDArray[np.bool_], outputs: Floats
) -> tuple[Floats, Floats]:
    """The logits and the value, for the mover and the board as it really is."""
    logits = np.empty((len(outputs), rules.moves), np.float32)
    values = np.empty(len(outputs), np.float32)
    for i in range(len(outputs)):
        second = np.int64(features[i, SECOND_TO_MOVE])
        for move in range(rules.moves):
            seen_as = mirror_move(rules, move) if mirrored[i] else move
            logits[i, move] = outputs[i, second * rules.moves + seen_as]
        values[i] = np.tanh(outputs[i, -1]) * (1 - 2 * second)
    return logits, values


@kernel
def policies_as_seen(rules: Rules, mirrored: NDArray[np.bool_], policies: Flags) -> Floats:
    """Probabilities for the board that the network sees, from weights for the real one."""
    seen = np.empty(policies.shape, np.float32)
    for i in range(len(policies)):
        total = np.float32(policies[i].sum())
        for move in range(rules.moves):
            seen[i, mirror_move(rules, move) if mirrored[i] else move] = policies[i, move] / total
    return seen


@inline
def _encode(
    rules: Rules,
    moves: CellSets,
    cells: CellSets,
    lines: CellSets,
    positions: Positions,
    features: Flags,
    mirrored: NDArray[np.bool_],
) -> None:
    for i in range(len(positions)):
        own, other = stones_of(positions, i)
        mirrored[i] = _lean(rules, own, other) > 0
        if mirrored[i]:
            own, other = mirror(rules, own), mirror(rules, other)
        second, empty = count(own | other) & 1, ~(own | other)
        row, at = features[i], 1
        row[SECOND_TO_MOVE] = second
        at += _put_cells(moves, winning_moves(rules, own, other), row[at:])
        at += _put_cells(moves, safe_moves(rules, own, other), row[at:])
        at += _put_cells(cells, playable(rules, own, other), row[at:])
        ours, theirs = (other, own) if second else (own, other)
        for _ in range(2):
            at += _put_cells(cells, ours, row[at:])
            at += _put_cells(cells, completing_cells(rules, ours) & empty, row[at:])
            at += _put_lines(lines, ours, theirs, 1, row[at:])
            at += _put_lines(lines, ours, theirs, 2, row[at:])
            ours, theirs = theirs, ours


@inline
def _lean(rules: Rules, own: Cells, other: Cells) -> int:
    lean = 0
    for column in range(rules.columns):
        weight = LEAN_OF_ANY * count(in_column(rules, own | other, column))
        weight += LEAN_OF_OWN * count(in_column(rules, own, column))
        lean += weight * (2 * column + 1 - rules.columns)
    return lean


@inline
def _put_cells(cells: CellSets, chosen: Cells, out: Flags) -> int:
    for i in range(len(cells)):
        out[i] = chosen & cells[i] != 0
    return len(cells)


@inline
def _put_lines(lines: CellSets, ours: Cells, theirs: Cells, least: int, out: Flags) -> int:
    for i in range(len(lines)):
        out[i] = (count(ours & lines[i]) >= least) & (theirs & lines[i] == 0)
    return len(lines)


@lru_cache(maxsize=2)  # a caller who names the same models for every move loads them once
def _load(graph: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors have no narrower base
        raise InputError(f"the model's graph does not load: {error}") from error


class Session:
    """Runs a graph on whichever thread calls it. It travels to other machines as the graph."""

    def __init__(self, graph: bytes) -> None:
        self._graph, self._session = graph, _load(graph)

    def run(self, **inputs: NDArray) -> list[NDArray]:
        return self._session.run(None, inputs)

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Session, (self._graph,)


class BoardNetwork:
    """Runs a graph of the kind that models store."""

    def __init__(self, rules: Rules, graph: bytes) -> None:
        self._rules, self._session = rules, Session(graph)

    def evaluate(self, positions: Positions) -> tuple[Floats, Floats]:
        logits, values = self._session.run(board=to_boards(self._rules, positions))
        return logits, values


class QuickNetwork:
    """Plays the training games, with 8-bit weights and features from Numba."""

    def __init__(self, rules: Rules, graph: bytes) -> None:
        self._rules, self._session = rules, Session(graph)

    def evaluate(self, positions: Positions) -> tuple[Floats, Floats]:
        encoded = encode(self._rules, positions)
        (outputs,) = self._session.run(features=encoded.features)
        return decode(self._rules, *encoded, outputs)
