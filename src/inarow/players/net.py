"""A network as a player: alone, or guiding a tree search."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inarow.game.positions import Floats, Positions, Seeds, legal_moves
from inarow.game.rules import Rules
from inarow.network.model import Model
from inarow.players.base import Choices, Player, choose_best, softmax
from inarow.players.limits import check_sims
from inarow.players.lines import LinePlayer
from inarow.players.mcts import MctsPlayer
from inarow.search.guided import Evaluate, Findings, Search, search
from inarow.search.memory import Memory, new_memory


def net_player(model: Model, sims: int) -> Player:
    if sims == 0:
        return PolicyPlayer(model.rules, model.evaluate)
    if model.lines:
        return LinePlayer(model.rules, model.lines, sims)
    if model.table:
        return MctsPlayer(model.rules, sims, model.table)
    return SearchPlayer(model.rules, model.evaluate, Search(sims))


@dataclass(frozen=True)
class PolicyPlayer:
    """Plays the legal move that the network likes best. Scores are its probabilities."""

    rules: Rules
    evaluate: Evaluate

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        logits, values = self.evaluate(positions)
        legal = legal_moves(self.rules, positions)
        policy = softmax(np.where(legal, logits, -np.inf))
        return choose_best(np.where(legal, policy, np.nan), seeds, values)._replace(policy=policy)


@dataclass(frozen=True)
class SearchPlayer:
    """Scores are cautious values: 1 for a proven win, and about -1 for a proven loss."""

    rules: Rules
    evaluate: Evaluate
    search: Search
    # With a memory, evaluations carry over between positions, and only one thread may play.
    memory: Memory | None = None
    # The policy to learn is a softmax of these multiples of the log priors and the moves' means.
    prior_weight: float = 0.5
    mean_weight: float = 8.0

    def __post_init__(self) -> None:
        check_sims(self.rules, self.search.sims)

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        memory = self.memory or new_memory(self.rules, 0)
        found = search(self.rules, self.search, self.evaluate, memory, positions)
        legal = legal_moves(self.rules, positions)
        choices = choose_best(np.where(legal, _scores(found), np.nan), seeds)
        values = found.means[np.arange(len(positions)), choices.moves]
        return choices._replace(policy=self._improved_policy(found, legal), values=values)

    def _improved_policy(self, found: Findings, legal: NDArray[np.bool_]) -> Floats:
        """With few simulations this teaches more than visit counts (Gumbel AlphaZero's target)."""
        logits = self.prior_weight * np.log(found.priors + 1e-9) + self.mean_weight * found.means
        return softmax(np.where(legal, logits, -np.inf))


def _scores(found: Findings) -> Floats:
    """Picking by a cautious value errs less than picking the most visited move does."""
    doubt = np.where(found.proven, 0, 1 / (np.sqrt(found.visits) + 1))
    cautious = np.clip(found.means - doubt * (found.means + 1), -0.99, 0.99) + found.priors / 1000
    won, lost = found.proven & (found.means > 0), found.proven & (found.means < 0)
    # Of lost moves, the one that took longest to refute gives the opponent most room to err.
    resistance = found.visits / (found.visits.sum(axis=1, keepdims=True) + 1) / 1000
    return np.where(won, 1, np.where(lost, resistance - 1, cautious)).astype(np.float32)
