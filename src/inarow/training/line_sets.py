"""The published line networks for five in a row: what each sees of a window, and is taught."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inarow.search.windows import BLOCKED, OWN

K = 5
HALF = K - 1  # a window's cells on either hand
RUN_SCORES = {0: 0, 2: 0.25, 3: 0.5, 4: 1}  # for N1 and N2, by the stones that a move joins


class LineSet(NamedTuple):
    encode: Callable[[NDArray], NDArray]  # from windows to the network's inputs
    inputs: ArrayLike
    labels: ArrayLike
    needs_room: bool = False  # if so, a rule gives 0 to a window with no room for five


def _own(windows: NDArray) -> NDArray:
    return windows == OWN


def _both(windows: NDArray) -> NDArray:
    return np.hstack([windows == OWN, windows == BLOCKED])


def _row_and_space(windows: NDArray) -> NDArray:
    """The stones in a row that the move makes, and the cells beside it that are not cut off."""
    return np.column_stack([np.minimum(1 + _reach(windows == OWN), K), _reach(windows != BLOCKED)])


def _row_and_room(windows: NDArray) -> NDArray:
    row, space = _row_and_space(windows).T
    return np.column_stack([row[:, None] > np.arange(K), space >= HALF])


def _reach(marked: NDArray) -> NDArray:
    """How many marked cells follow the middle without a break, on both hands together."""
    hands = marked[:, HALF - 1 :: -1], marked[:, HALF:]
    return np.hstack([hand.cumprod(axis=1) for hand in hands]).sum(axis=1)


def _runs(with_blocks: bool) -> Iterator[tuple[NDArray, float]]:
    """Every unbroken run through the middle. One blocked end halves its score, and two end it."""
    for stones, score in RUN_SCORES.items():
        for start in range(HALF - stones, HALF + 1):
            ends = [end for end in (start - 1, start + stones) if 0 <= end < 2 * HALF]
            for blocks in product(range(1 + with_blocks), repeat=len(ends)):
                window = np.zeros(2 * HALF, np.int64)
                window[start : start + stones], window[ends] = OWN, BLOCKED * np.array(blocks)
                yield window, score if stones == HALF else score * (1 - sum(blocks) / 2)


def _taught_runs(encode: Callable[[NDArray], NDArray], with_blocks: bool) -> LineSet:
    windows, labels = zip(*_runs(with_blocks), strict=True)
    return LineSet(encode, encode(np.array(windows)), labels)


def _bits(rows: str) -> list[list[int]]:
    return [[int(bit) for bit in row] for row in rows.split()]


LINE_SETS = {
    "line_n1": _taught_runs(_own, with_blocks=False),
    "line_n2": _taught_runs(_both, with_blocks=True),
    "line_n3": LineSet(
        _row_and_space,
        [[row, space] for space in (8, 4) for row in range(6)],
        [0, 0.06, 0.12, 0.25, 0.5, 1, 0, 0.03, 0.06, 0.12, 0.25, 0.5],
        needs_room=True,
    ),
    "line_n5": LineSet(
        _row_and_room,
        _bits("000000 100000 110000 111000 111100 100001 110001 111001 111101 111111"),
        [0, 0, 0, 0, 0, 0, 0.05, 0.4, 0.7, 1],
    ),
    "line_n5b": LineSet(_row_and_room, _bits("000000 111111"), [0, 1]),
}
