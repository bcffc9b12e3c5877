"""Monte Carlo tree search with random rollouts as a player."""

from dataclasses import dataclass

import numpy as np

from inarow.game.positions import Positions, Seeds, legal_moves
from inarow.game.rules import Rules
from inarow.players.base import Choices, choose_best
from inarow.players.limits import check_sims
from inarow.search.outcomes import Table
from inarow.search.rollouts import root_statistics


@dataclass(frozen=True)
class MctsPlayer:
    """Scores are shares of the search's visits."""

    rules: Rules
    sims: int
    table: Table | None = None  # what it knows replaces a rollout

    def __post_init__(self) -> None:
        check_sims(self.rules, self.sims)

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        visits, means = root_statistics(self.rules, positions, seeds, self.sims, self.table)
        shares = visits / np.float32(self.sims)
        choices = choose_best(np.where(legal_moves(self.rules, positions), shares, np.nan), seeds)
        values = means[np.arange(len(positions)), choices.moves]
        return choices._replace(policy=shares, values=values)
