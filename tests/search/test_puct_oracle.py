"""The compiled, batched search against a plain one, written from the formulas in tree.py.

The plain one has its own rules too, on sets of cells. It sums nothing up as it goes.
"""

import math
from dataclasses import dataclass, field

import numpy as np
import pytest

from inarow.game.positions import to_boards
from inarow.game.rules import rules_of, winning_lines
from inarow.search.cache import new_cache
from inarow.search.puct import DESCENTS_PER_SIM, SearchSettings, search


@dataclass
class Edge:
    cell: tuple  # row from the bottom, and column
    prior: float = 1.0
    visits: int = 0
    mean: float = 0.0
    proven: bool = False

    @property
    def is_lost(self):
        return self.proven and self.mean == -1


@dataclass
class Node:
    edges: list = field(default_factory=list)
    value: float = 0.0
    outcome: float | None = None  # once it is proven

    def mean(self):
        if self.outcome is not None:
            return self.outcome
        pairs = [(edge.visits, edge.mean) for edge in self.edges if not edge.is_lost]
        if len(self.edges) > 1 or not self.edges[0].visits:
            pairs.append((1, self.value))
        return sum(n * q for n, q in pairs) / sum(n for n, _ in pairs)


class PlainSearch:
    def __init__(self, rules, settings, network):
        self.rules, self.settings, self.network = rules, settings, network
        self.lines = [set(map(tuple, line)) for line in winning_lines(rules)]

    def run(self, board):
        """The root, or None if the mover wins at once."""
        own, other = (
            frozenset(map(tuple, np.argwhere(board[::-1] == s).tolist())) for s in (1, -1)
        )
        if self.can_win(own, other):
            return None
        self.nodes, sims = {}, self.settings.sims
        self.root = self.add(own, other)
        for _ in range(DESCENTS_PER_SIM * sims):
            if len(self.nodes) < sims and self.root.outcome is None:
                self.simulate(own, other)
        return self.root

    def playable(self, taken):
        rules = self.rules
        cells = [(row, column) for column in range(rules.columns) for row in range(rules.rows)]
        return [
            (row, column)
            for row, column in cells
            if (row, column) not in taken
            and (not rules.gravity or row == 0 or (row - 1, column) in taken)
        ]

    def can_win(self, own, other):
        gaps = [gap for line in self.lines if len(gap := line - own) == 1]
        return bool(gaps) and any({cell} in gaps for cell in self.playable(own | other))

    def move(self, edge):
        (row, column), rules = edge.cell, self.rules
        return column if rules.gravity else (rules.rows - 1 - row) * rules.columns + column

    def add(self, own, other):
        cells = self.playable(own | other)
        node = Node([Edge(cell) for cell in cells if not self.can_win(other, own | {cell})])
        self.nodes[own, other] = node
        if not node.edges:
            node.outcome = -1 if cells else 0
        elif len(node.edges) > 1 or len(self.nodes) == self.settings.sims:
            board = np.zeros((self.rules.rows, self.rules.columns), np.float32)
            for cell in own | other:
                board[cell] = 1 if cell in own else -1
            logits, values = self.network(board[None, ::-1])
            node.value = float(values[0])
            odds = [
                math.exp(logits[0, self.move(e)] / self.settings.temperature) for e in node.edges
            ]
            for edge, odd in zip(node.edges, odds, strict=True):
                edge.prior = odd / sum(odds)
        return node

    def select(self, node):
        settings, visits = self.settings, sum(edge.visits for edge in node.edges)
        if node is self.root and visits < len(node.edges) < settings.sims / 2:
            return node.edges[visits]

        def score(edge):
            q = edge.mean if edge.visits else node.mean() - settings.fpu_reduction
            return q + settings.c_puct * math.sqrt(visits + 1) * edge.prior / (1 + edge.visits)

        return max((edge for edge in node.edges if not edge.is_lost), key=score)

    def simulate(self, own, other):
        node = self.nodes[own, other]
        edge = self.select(node)
        stones = other, own | {edge.cell}
        is_new = stones not in self.nodes
        child = self.add(*stones) if is_new else self.nodes[stones]
        # An edge's first visit ends at its child, unless that is new and has a forced move.
        is_forced = is_new and len(child.edges) == 1 and len(self.nodes) < self.settings.sims
        if child.outcome is None and (edge.visits or is_forced):
            self.simulate(*stones)
        edge.visits, edge.mean, edge.proven = (
            edge.visits + 1,
            -child.mean(),
            child.outcome is not None,
        )
        proofs = [edge.mean for edge in node.edges if edge.proven]
        if 1 in proofs or len(proofs) == len(node.edges):
            node.outcome = max(proofs)


@pytest.mark.parametrize("sims", [5, 60])
@pytest.mark.parametrize(("game", "stones"), [("connect4", range(36)), ("4x4k4_free", range(14))])
def test_a_plain_search_finds_the_same_visits_means_and_proofs(
    game, stones, sims, random_positions
):
    rules = rules_of(game)
    # Sums of these are exact, so that batches cannot change their rounding.
    weights = np.random.default_rng(0).integers(-256, 257, (rules.cells, rules.moves + 1)) / 1024

    def network(boards):
        outputs = np.float32(boards.reshape(-1, rules.cells) @ weights)
        return outputs[:, :-1].copy(), np.tanh(outputs[:, -1])

    def evaluate(positions):
        return network(to_boards(rules, positions))

    settings, positions = SearchSettings(sims), random_positions(50, stones, rules=rules)
    found = search(rules, settings, evaluate, new_cache(rules, 8), positions)
    plain, proofs = PlainSearch(rules, settings, network), set()
    for i, board in enumerate(to_boards(rules, positions)):
        if (root := plain.run(board)) is None:
            assert found.means[i].max() == 1 and not found.visits[i].any()
            continue
        expected = np.tile([0.0, 0, -1, 1], (rules.moves, 1))
        for edge in root.edges:
            mean = edge.mean if edge.visits else root.value
            expected[plain.move(edge)] = edge.prior, edge.visits, mean, edge.proven
            proofs.add(edge.proven)
        np.testing.assert_allclose(np.transpose([part[i] for part in found]), expected, atol=1e-5)
    assert proofs == {False, True}
