"""A network as a player: alone, or guiding a tree search."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inarow.game.positions import Floats, Positions, Seeds, legal_moves
from inarow.game.rules import Rules
from inarow.network.model import Model
from inarow.players.base import Choices, Player, choose_best, softmax
from inarow.players.registry import check_sims
from inarow.search.cache import EvaluationCache, new_cache
from inarow.search.puct import Evaluate, RootStats, Rounds, SearchSettings, search


def named_net(rules: Rules, model: Model, sims: int) -> Player:
    return net_player(model, sims)


def net_player(model: Model, sims: int) -> Player:
    if sims == 0:
        return PolicyPlayer(model.rules, model.evaluate)
    if model.table:
        return model.table.player(sims)
    settings = search_settings(model, sims)
    return SearchPlayer(model.rules, model.evaluate, settings, rounds=model.rounds)


def search_settings(model: Model, sims: int) -> SearchSettings:
    if model.card.is_windows and not model.rules.gravity:
        return SearchSettings(sims, c_puct=1.0, temperature=1.0, selective=True, stops_early=True)
    return SearchSettings(sims)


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
    """Scores are lower bounds on values: 1 for a proven win, and about -1 for a proven loss."""

    rules: Rules
    evaluate: Evaluate
    settings: SearchSettings
    # With a cache, evaluations carry over between positions, and only one thread may play.
    cache: EvaluationCache | None = None
    # The policy is a softmax of these multiples of the log priors and the moves' means. Self-play
    # sets its own. A stored model answers and teaches with these, whatever it was trained with.
    prior_weight: float = 0.5
    mean_weight: float = 8.0
    rounds: Rounds | None = None  # saves time, and never changes a result

    def __post_init__(self) -> None:
        check_sims(self.rules, self.settings.sims)

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        cache = self.cache or new_cache(self.rules, 0)
        found = search(self.rules, self.settings, self.evaluate, cache, positions, self.rounds)
        legal = legal_moves(self.rules, positions)
        choices = choose_best(np.where(legal, _scores(found), np.nan), seeds)
        values = found.means[np.arange(len(positions)), choices.moves]
        return choices._replace(policy=self._improved_policy(found, legal), values=values)

    def _improved_policy(self, found: RootStats, legal: NDArray[np.bool_]) -> Floats:
        """With few simulations this teaches more than visit counts (Gumbel AlphaZero's target)."""
        logits = self.prior_weight * np.log(found.priors + 1e-9) + self.mean_weight * found.means
        return softmax(np.where(legal, logits, -np.inf))


def _scores(found: RootStats) -> Floats:
    """Picking by a lower bound on the value errs less than picking the most visited move does."""
    uncertainty = np.where(found.proven, 0, 1 / (np.sqrt(found.visits) + 1))
    bound = np.clip(found.means - uncertainty * (found.means + 1), -0.99, 0.99)
    bound += found.priors / 1000
    won, lost = found.proven & (found.means > 0), found.proven & (found.means < 0)
    # Of lost moves, the one that took longest to refute gives the opponent most room to err.
    resistance = found.visits / (found.visits.sum(axis=1, keepdims=True) + 1) / 1000
    return np.where(won, 1, np.where(lost, resistance - 1, bound)).astype(np.float32)
