"""The players that learn nothing: three that do not search, minimax, plain MCTS and the solver."""

import math
from dataclasses import dataclass

import numpy as np

from inarow.game.bitboards import cell_of, playable, winning_moves
from inarow.game.positions import Floats, Positions, Seeds, legal_moves, stone_counts, stones_of
from inarow.game.rules import Rules, line_cells, name_of
from inarow.players.base import Choices, choose_best, softmax
from inarow.players.registry import MOST_DEPTH, check_sims
from inarow.search import minimax
from inarow.search.rollouts import root_statistics
from inarow.search.solver import Solver, solves_positions, usual_nodes
from inarow.support.errors import InputError
from inarow.support.jit import kernel

# A learner sees minimax's points as probabilities and outcomes, on these scales.
POLICY_POINTS = 20
VALUE_POINTS = 400
MOST_LINES_SCORED = 1e11  # for one move, which takes minimax about a minute
PRUNED = 0.6  # alpha-beta sees about this power of the positions at a depth


@dataclass(frozen=True)
class RandomPlayer:
    rules: Rules

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        scores = np.where(legal_moves(self.rules, positions), np.float32(0), np.nan)
        return choose_best(scores, seeds)


@dataclass(frozen=True)
class FixedPlayer:
    """Ignores the board: fills the middle column, then its neighbours, the left one first.

    Without gravity it fills each column from the middle outwards too.
    """

    rules: Rules

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        rules = self.rules
        scores = _outwards(rules.columns)
        if not rules.gravity:
            scores = (rules.rows * scores + _outwards(rules.rows)[:, None]).ravel()
        return choose_best(np.where(legal_moves(rules, positions), scores, np.nan), seeds)


def _outwards(size: int) -> Floats:
    offsets = np.arange(size, dtype=np.float32) - size // 2
    return 0 - (2 * np.abs(offsets) - (offsets < 0))


@dataclass(frozen=True)
class BasicPlayer:
    """Wins if it can (score 2), else blocks a win (score 1), else plays at random."""

    rules: Rules

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        return choose_best(_wins_and_blocks(self.rules, positions), seeds)


@kernel
def _wins_and_blocks(rules: Rules, positions: Positions) -> Floats:
    scores = np.full((len(positions), rules.moves), np.nan, np.float32)
    for i in range(len(positions)):
        own, other = stones_of(positions, i)
        wins, blocks = winning_moves(rules, own, other), winning_moves(rules, other, own)
        for move in range(rules.moves):
            cell = cell_of(rules, playable(rules, own, other), move)
            if cell:
                scores[i, move] = 2 if cell & wins else 1 if cell & blocks else 0
    return scores


@dataclass(frozen=True)
class MinimaxPlayer:
    """Scores are pattern points. A win in n plies is 1,000,000 - n, and a loss the negative."""

    rules: Rules
    depth: int

    def __post_init__(self) -> None:
        check_depth(self.rules, self.depth)

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        scores = minimax.move_scores(self.rules, positions, self.depth)
        best = np.nanmax(scores, axis=1)
        choices = choose_best(scores, seeds, np.tanh(best / VALUE_POINTS))
        soft = softmax(np.where(np.isnan(scores), -np.inf, scores / POLICY_POINTS))
        # Wins and losses differ by single points, but a learner must not learn to dawdle.
        decided = np.abs(best[:, None]) > minimax.WIN / 2
        return choices._replace(policy=np.where(decided, choices.policy, soft))


def most_depth(rules: Rules) -> int:
    positions = MOST_LINES_SCORED / len(line_cells(rules))
    depth = int(math.log(positions, minimax.moves_tried(rules)) / PRUNED)
    return depth if depth < rules.cells else MOST_DEPTH


def check_depth(rules: Rules, depth: int) -> None:
    if depth > (most := most_depth(rules)):
        raise InputError(f"on {name_of(rules)}, minimax's depth is at most {most}, not {depth}")


@dataclass(frozen=True)
class MctsPlayer:
    """Scores are shares of the search's visits."""

    rules: Rules
    sims: int

    def __post_init__(self) -> None:
        check_sims(self.rules, self.sims)

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        visits, means = self.statistics(positions, seeds)
        shares = visits / np.float32(self.sims)
        choices = choose_best(np.where(legal_moves(self.rules, positions), shares, np.nan), seeds)
        values = means[np.arange(len(positions)), choices.moves]
        return choices._replace(policy=shares, values=values)

    def statistics(self, positions: Positions, seeds: Seeds) -> tuple[Floats, Floats]:
        return root_statistics(self.rules, positions, seeds, self.sims)


@dataclass(frozen=True)
class PerfectPlayer:
    """Exact scores prefer quick wins and slow losses. Otherwise scores are 1, 0 and -1."""

    rules: Rules
    exact: bool = True
    book: bool = True
    nodes: int = 0  # for a position, after which it is refused; 0 is the board's usual limit

    def __post_init__(self) -> None:
        if not solves_positions(self.rules):
            raise InputError(f"{name_of(self.rules)} is too large to solve, so it has no `perfect`")

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        scores = self.scores(positions)
        return choose_best(scores, seeds, np.sign(np.nanmax(scores, axis=1)))

    def scores(self, positions: Positions) -> Floats:
        nodes = self.nodes or usual_nodes(self.rules)
        # A solver for each call, since threads cannot share one.
        solver = Solver(self.rules, nodes, self.book)
        scores = solver.move_scores(positions, self.exact, or_none=True)
        if len(unsolved := positions[np.isnan(scores).all(axis=1)]):
            raise InputError(
                f"a position with {stone_counts(unsolved)[0]} stones on {name_of(self.rules)} is "
                f"too hard to solve in {nodes:,} nodes: give a later one, or allow more, "
                f"as in perfect:nodes={10 * nodes}"
            )
        return scores
