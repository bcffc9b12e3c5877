"""The boards that the conformance suite covers, and OpenSpiel's games on them."""

import random
from typing import NamedTuple

import numpy as np
import pyspiel
import pytest

from inarow.game.notation import position_after
from inarow.game.rules import rules_of

# Each kind of board compiles its own kernels: with or without gravity, and by its number of words.
QUICK = ["connect4", "5x4k3", "tictactoe", "4x3k3_free", "9x7k4", "12x8k5", "five_in_a_row"]
SLOW = ["7x7k7_free", "3x8k8", "9x9k5_free", "19x4k4", "13x12k6_free", "19x19k5_free"]


@pytest.fixture(
    scope="session", params=QUICK + [pytest.param(name, marks=pytest.mark.slow) for name in SLOW]
)
def rules(request):
    return rules_of(request.param)


class Played(NamedTuple):
    games: list  # OpenSpiel's final states
    states: list  # some of its unfinished ones
    positions: np.ndarray  # the same as ours


@pytest.fixture(scope="session")
def peer_game():
    """OpenSpiel numbers moves as we do."""

    def load(rules):
        if rules.gravity:
            size = {"rows": rules.rows, "columns": rules.columns, "x_in_row": rules.k}
            return pyspiel.load_game("connect_four", size)
        if rules == rules_of("tictactoe"):
            return pyspiel.load_game("tic_tac_toe")
        if rules.cells > 225:
            return pyspiel.load_game("gomoku", {"size": rules.rows, "connect": rules.k})
        return pyspiel.load_game("mnk", {"m": rules.columns, "n": rules.rows, "k": rules.k})

    return load


@pytest.fixture(scope="session")
def played(rules, peer_game):
    """Random games, and from each a random position and the last one."""
    game, rng, games, states = peer_game(rules), random.Random(0), [], []
    for _ in range(40):
        state, earlier = game.new_initial_state(), []
        while not state.is_terminal():
            earlier.append(state.clone())
            state.apply_action(rng.choice(state.legal_actions()))
        games.append(state)
        states += [rng.choice(earlier), earlier[-1]]
    return Played(games, states, np.array([position_after(rules, s.history()) for s in states]))
