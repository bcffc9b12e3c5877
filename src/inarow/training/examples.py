"""From games to examples of what the network should say, and the replay buffer that holds them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.data.games import POLICY_SCALE, UNFINISHED, VALUE_SCALE, Games, Kind, replay
from inarow.game.positions import Positions, empty_boards
from inarow.game.rules import Rules
from inarow.settings.schema import TrainingSettings
from inarow.support.tables import take_rows


class Examples(NamedTuple):
    positions: Positions  # (n, 2)
    policies: NDArray[np.uint8]  # (n, moves) in proportion to the probabilities
    values: NDArray[np.float32]  # (n,)

    def probabilities(self) -> NDArray[np.float32]:
        weights = self.policies.astype(np.float32)
        return weights / weights.sum(axis=1, keepdims=True)


def examples_for(rules: Rules, settings: TrainingSettings, games: Games) -> Examples:
    if settings.target == "winner":
        return winners_moves(rules, games)
    return examples_of(rules, games, settings.hindsight)


def winners_moves(rules: Rules, games: Games) -> Examples:
    """Each move after the opening by the side that went on to win, the opponent's too.

    They are all of won games, so they can teach nothing about values, which are left at zero.
    """
    won = games.after_the_opening() & (outcomes_of(games) == 1)
    policies = POLICY_SCALE * np.eye(rules.moves, dtype=np.uint8)[games.moves[won]]
    return Examples(replay(rules, games)[:, :-1][won], policies, np.zeros(won.sum(), np.float32))


def outcomes_of(games: Games) -> NDArray[np.int8]:
    """For the mover at each ply. A game that was stopped early goes as its last mover expected."""
    last = games.lengths - 1
    sides = (1 - 2 * (np.arange(games.moves.shape[1]) % 2)).astype(np.int8)
    expected = np.sign(games.values[np.arange(games.size), last]) * sides[last]
    return np.where(games.results == UNFINISHED, expected, games.results)[:, None] * sides


def win_shares(games: Games) -> dict[str, float]:
    """The shares of games won by the first and the second player, and against an opponent."""
    outcomes, theirs = outcomes_of(games), games.kinds == Kind.OPPONENT
    won = {"first": outcomes[:, 0] == 1, "second": outcomes[:, 1] == 1}
    if theirs.any():
        won["against_opponent"] = (theirs & (outcomes == -1)).any(axis=1)
    return {f"wins/{name}": float(games_won.mean()) for name, games_won in won.items()}


def examples_of(rules: Rules, games: Games, hindsight: float) -> Examples:
    """One example for each of the player's own turns."""
    ours = games.own_turns()
    positions = replay(rules, games)[:, :-1][ours]
    return Examples(positions, games.policies[ours], _value_targets(games, hindsight)[ours])


def _value_targets(games: Games, hindsight: float) -> NDArray[np.float32]:
    """TD(λ): each turn's own value, blended with the target of the turn that followed.

    What follows an exploratory move says nothing about the best move, so the blend stops there.
    """
    targets = np.zeros(games.values.shape, np.float32)
    later = games.results.astype(np.float32)  # from the first player's side
    known, own_turns = games.results != UNFINISHED, games.own_turns()
    for ply in reversed(range(games.moves.shape[1])):
        side, kinds = (-1) ** ply, games.kinds[:, ply]
        own = side * games.values[:, ply].astype(np.float32) / VALUE_SCALE
        blended = np.where(known & (kinds == Kind.BEST), own + hindsight * (later - own), own)
        ours = own_turns[:, ply]
        later = np.where(ours, blended, later)
        known |= ours
        targets[:, ply] = side * later
    return targets


class ReplayBuffer:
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


def replay_for(rules: Rules, settings: TrainingSettings) -> ReplayBuffer:
    # Stored games do not get better, so the old ones stay as useful as the new.
    return ReplayBuffer(rules, settings.memory, 1.0 if settings.dataset else settings.window)
