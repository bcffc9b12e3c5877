"""What every player is: a function from a batch of positions to moves."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from inarow.game.bits import scramble
from inarow.game.positions import Floats, Moves, Positions, Seeds
from inarow.game.rules import Rules
from inarow.support.errors import InputError
from inarow.support.jit import kernel


class Choices(NamedTuple):
    """A player's answer for n positions, each from the side of the mover."""

    moves: Moves  # (n,)
    scores: Floats  # (n, moves) on the player's own scale, higher is better, NaN if illegal
    policy: Floats  # (n, moves) what a network should learn to play here; rows sum to 1
    values: Floats  # (n,) the outcome it expects, from -1 to 1; 0 if it has no opinion


class Player(Protocol):
    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        """Answers unfinished positions on the calling thread, and may run on several at once.

        All chance in an answer comes from that position's seed.
        """
        ...


def choose_best(scores: Floats, seeds: Seeds, values: Floats | None = None) -> Choices:
    """Plays one of the top-scoring moves, each as likely, and recommends them all."""
    best = scores == np.nanmax(scores, axis=1, keepdims=True)
    policy = (best / best.sum(axis=1, keepdims=True)).astype(np.float32)
    if values is None:
        values = np.zeros(len(scores), np.float32)
    return Choices(_break_ties(best, seeds), scores, policy, values)


@kernel
def _break_ties(best: NDArray[np.bool_], seeds: Seeds) -> Moves:
    moves = np.zeros(len(best), np.int64)
    for i in range(len(best)):
        seed, tied = seeds[i], 0
        for move in range(best.shape[1]):
            if best[i, move]:
                seed, tied = scramble(seed), tied + 1
                if seed % tied == 0:
                    moves[i] = move
    return moves


def softmax(logits: Floats) -> Floats:
    """Along each row, which needs one finite entry."""
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def check_opening(rules: Rules, plies: int) -> None:
    if not 0 <= plies <= rules.cells // 2:
        raise InputError(f"an opening must have 0 to {rules.cells // 2} plies, not {plies}")
