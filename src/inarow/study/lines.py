"""How a line network plays: from a table of its answers for every window, which is also its file.

Its search is minimax over the five best moves, with alpha-beta pruning. It knows only this of the
rules: a side that can win does, and else must block the other's win. Such a block uses up no depth.
"""

import io
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.positions import Floats, Positions, Seeds
from inarow.game.rules import Rules
from inarow.network.model import TableModel
from inarow.players.base import Choices, choose_best
from inarow.players.registry import check_sims
from inarow.search.windows import (
    BLOCKED,
    DIRECTIONS,
    NO_CELL,
    OWN,
    Grid,
    all_windows,
    by_move,
    check_windows,
    grid_of,
    view_of,
    winning_windows,
)
from inarow.support.errors import InputError
from inarow.support.jit import inline, kernel

LINE_NETWORK = "line_network"  # the one that learns from games alone, and adds up its directions
MOVER, WAITER, WINS = range(3)  # the columns of a board's `gains` and `totals`
WIDTH = 5
WIN = 1000.0  # less the plies that it takes; no other value is more than half of it
UNSEEN = -WIN  # the score of a move that is not among the five
MARGIN = 0.001  # a move is searched only until it is known to be this much worse than the best

FRAME = np.dtype(
    [("cells", np.int64, WIDTH), ("ranks", np.float32, WIDTH)]
    + [(name, np.int64) for name in ("width", "tried", "depth")]
    + [(name, np.float64) for name in ("alpha", "beta")],
    align=True,
)


class LineScorer(NamedTuple):
    """Tables of shape (2, codes): for a window as the mover sees it, and as the other side does."""

    scores: Floats  # towards a move in the window's cell
    worths: Floats  # towards the position's value, before tanh, while the cell is empty
    adds_up: bool  # whether a cell's score is the sum of its directions', or only the highest


class Board(NamedTuple):
    """A stone changes few windows, so sums are kept up to date. Side 0 moves at the root."""

    empty: NDArray[np.bool_]  # (cells,)
    codes: NDArray[np.uint16]  # (sides, directions, cells); stale while a cell is taken
    gains: NDArray[np.float64]  # (codes, 3) a window's two worths, and whether it wins
    totals: NDArray[np.float64]  # (sides, 3) the gains of all empty cells


def evaluate_lines(rules: Rules, scorer: LineScorer, positions: Positions) -> tuple[Floats, Floats]:
    """As a network would: each move's logit is its score."""
    view = view_of(rules, positions)
    scores, worths = (t[0][view.codes[:, 0]] + t[1][view.codes[:, 1]] for t in scorer[:2])
    logits = by_move(rules, view, scores.sum(axis=1) if scorer.adds_up else scores.max(axis=1))
    return np.nan_to_num(logits), np.tanh((worths.sum(axis=1) * view.empty).sum(axis=1))


def move_scores(rules: Rules, scorer: LineScorer, positions: Positions, sims: int) -> Floats:
    """From the deepest search that ends within `sims` positions. Only the best score is exact."""
    view, grid = view_of(rules, positions), grid_of(rules)
    gains = np.column_stack([*scorer.worths, winning_windows(rules.k)]).astype(np.float64)
    stack, scores = np.zeros(rules.cells + 1, FRAME), np.full(view.empty.shape, UNSEEN)
    for empty, codes, found in zip(view.empty, view.codes, scores, strict=True):
        _deepen(grid, scorer, Board(empty, codes, gains, np.zeros((2, 3))), stack, sims, found)
    return by_move(rules, view, scores)


@kernel
def _deepen(
    grid: Grid, scorer: LineScorer, board: Board, stack: NDArray, sims: int, scores: NDArray
) -> None:
    for cell in range(len(scores)):
        if board.empty[cell]:
            count_cell(board, cell, 1)
    root, win = stack[0], winning_cell(grid, board, 0)
    if win != NO_CELL:
        scores[win] = WIN - 1
        return
    _expand(grid, scorer, board, 0, 1, root)
    for i in range(root.width):  # these stand if there are too few sims for one ply
        scores[root.cells[i]] = -MARGIN * i
    for depth in range(len(scores)):
        best, leader = -WIN, 0
        for i in range(root.width):
            change_cell(grid, board, root.cells[i], 0, 1)
            reply, sims = _negamax(grid, scorer, board, stack, depth, MARGIN - best, sims)
            if sims < 0:
                return
            change_cell(grid, board, root.cells[i], 0, -1)
            root.ranks[i] = -reply
            if -reply > best:
                best, leader = -reply, i
        for i in range(root.width):
            scores[root.cells[i]] = root.ranks[i]
        if abs(best) > WIN / 2:
            return
        root.cells[0], root.cells[leader] = root.cells[leader], root.cells[0]  # prunes more


@inline
def _negamax(
    grid: Grid, scorer: LineScorer, board: Board, stack: NDArray, depth: int, beta: float, sims: int
) -> tuple[float, int]:
    """Scores the position one ply below the root, and returns the sims left. Below 0 it gave up."""
    ply, alpha = 1, -WIN
    while True:
        frame, side, sims = stack[ply], ply % 2, sims - 1
        if sims < 0:
            return 0.0, sims
        frame.width, frame.tried, frame.alpha, frame.beta = 0, 0, alpha, beta
        if winning_cell(grid, board, side) != NO_CELL:
            frame.alpha = WIN - (ply + 1)
        else:
            _expand(grid, scorer, board, side, depth, frame)
            if frame.width == 0:
                value = board.totals[side, MOVER] + board.totals[1 - side, WAITER]
                frame.alpha = min(max(value, -WIN / 2), WIN / 2)
        while frame.tried == frame.width or frame.alpha >= frame.beta:  # hand the score up
            score, ply = frame.alpha, ply - 1
            if ply == 0:
                return score, sims
            frame = stack[ply]
            change_cell(grid, board, frame.cells[frame.tried - 1], ply % 2, -1)
            frame.alpha = max(frame.alpha, -score)
        change_cell(grid, board, frame.cells[frame.tried], ply % 2, 1)
        frame.tried += 1
        ply, depth, alpha, beta = ply + 1, frame.depth, -frame.beta, -frame.alpha


@inline
def _expand(
    grid: Grid, scorer: LineScorer, board: Board, side: int, depth: int, frame: np.record
) -> None:
    """Lists the moves to try, the best first, and the depth that is left after them."""
    block = winning_cell(grid, board, 1 - side)
    if block != NO_CELL:
        frame.cells[0], frame.width, frame.depth = block, 1, depth
        return
    frame.width, frame.depth = 0, depth - 1
    for cell in range(len(board.empty) if depth else 0):
        if not is_playable(grid, board, cell):
            continue
        score, place = _cell_score(scorer, board, side, cell), frame.width
        while place > 0 and score > frame.ranks[place - 1]:
            if place < WIDTH:
                frame.cells[place] = frame.cells[place - 1]
                frame.ranks[place] = frame.ranks[place - 1]
            place -= 1
        if place < WIDTH:
            frame.cells[place], frame.ranks[place] = cell, score
            frame.width = min(frame.width + 1, WIDTH)


@inline
def _cell_score(scorer: LineScorer, board: Board, side: int, cell: int) -> float:
    total, highest = np.float32(0), np.float32(-np.inf)
    for direction in range(len(DIRECTIONS)):
        own, other = board.codes[side, direction, cell], board.codes[1 - side, direction, cell]
        score = scorer.scores[MOVER, own] + scorer.scores[WAITER, other]
        total, highest = total + score, max(highest, score)
    return total if scorer.adds_up else highest  # type: ignore[return-value]


@inline
def winning_cell(grid: Grid, board: Board, side: int) -> int:
    for cell in range(len(board.empty) if board.totals[side, WINS] else 0):
        for direction in range(len(DIRECTIONS)):
            wins = board.gains[board.codes[side, direction, cell], WINS]
            if wins and is_playable(grid, board, cell):
                return cell
    return NO_CELL


@inline
def is_playable(grid: Grid, board: Board, cell: int) -> bool:
    return board.empty[cell] and (grid.below[cell] == NO_CELL or not board.empty[grid.below[cell]])


@inline
def change_cell(grid: Grid, board: Board, cell: int, mover: int, sign: int) -> None:
    """With a sign of 1 puts down a stone, and with -1 takes back the newest."""
    board.empty[cell] = sign < 0
    count_cell(board, cell, -sign)
    for direction in range(len(DIRECTIONS)):
        for place in range(len(grid.weights)):
            near = grid.around[cell, direction, place]
            if near == NO_CELL or not board.empty[near]:
                continue
            for side in range(2):
                old = board.codes[side, direction, near]
                new = np.uint16(
                    old + sign * (OWN if side == mover else BLOCKED) * grid.weights[place]
                )
                board.codes[side, direction, near] = new
                for column in range(3):
                    board.totals[side, column] += (
                        board.gains[new, column] - board.gains[old, column]
                    )


@inline
def count_cell(board: Board, cell: int, sign: int) -> None:
    for side in range(2):
        for direction in range(len(DIRECTIONS)):
            code = board.codes[side, direction, cell]
            for column in range(3):
                board.totals[side, column] += sign * board.gains[code, column]


@dataclass(frozen=True)
class LinePlayer:
    """Scores are values before tanh. A win in n plies is 1,000 - n, and a loss the negative."""

    rules: Rules
    scorer: LineScorer
    sims: int

    def __post_init__(self) -> None:
        check_sims(self.rules, self.sims)

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        scores = move_scores(self.rules, self.scorer, positions, self.sims)
        return choose_best(scores, seeds, np.tanh(np.nanmax(scores, axis=1)))


def pack_lines(scorer: LineScorer) -> bytes:
    file = io.BytesIO()
    np.save(file, np.array([scorer.scores, scorer.worths], "<f4"))
    return file.getvalue()


def load_table(rules: Rules, learner: str, content: bytes) -> TableModel:
    check_windows(rules)
    try:
        tables = np.load(io.BytesIO(content)).reshape(2, 2, len(all_windows(rules.k)))
        scores, worths = np.asarray_chkfinite(tables, np.float32)
    except (ValueError, TypeError, EOFError) as error:
        raise InputError(f"the model's table is damaged: {error}") from error
    scorer = LineScorer(scores, worths, learner == LINE_NETWORK)
    return TableModel(partial(evaluate_lines, rules, scorer), partial(LinePlayer, rules, scorer))
