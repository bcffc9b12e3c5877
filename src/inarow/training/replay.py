"""The examples that fitting draws from: the newest ones, in a ring of fixed size."""

import numpy as np

from inarow.game.positions import empty_boards
from inarow.game.rules import Rules
from inarow.settings.training import Recipe
from inarow.tables import take_rows
from inarow.training.targets import Examples


class Replay:
    def __init__(self, rules: Rules, capacity: int, window: float) -> None:
        """`window` is the share of all examples so far that count as new enough."""
        self._capacity, self._window, self.added = capacity, window, 0
        self._ring = Examples(
            empty_boards(capacity, rules),
            np.empty((capacity, rules.moves), np.uint8),
            np.empty(capacity, np.float32),
        )

    def add(self, examples: Examples) -> None:
        places = (self.added + np.arange(len(examples.values))) % self._capacity
        ring = self._ring
        ring.positions[places], ring.policies[places], ring.values[places] = examples
        self.added += len(places)

    def sample(self, size: int, rng: np.random.Generator) -> Examples:
        reach = min(self._capacity, max(1, round(self._window * self.added)))
        places = (self.added - 1 - rng.integers(reach, size=size)) % self._capacity
        return take_rows(self._ring, places)


def replay_for(rules: Rules, recipe: Recipe) -> Replay:
    # Stored games do not get better, so the old ones stay as useful as the new.
    return Replay(rules, recipe.memory, 1.0 if recipe.dataset else recipe.window)
