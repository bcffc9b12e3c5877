"""Plain tree search beside OpenSpiel's, which is written in C++."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pyspiel

from benchmarks.rows import Row
from inarow.game.notation import position_after
from inarow.game.positions import draw_seeds
from inarow.game.rules import CONNECT_FOUR
from inarow.players.classic import MctsPlayer
from inarow.search.rollouts import EXPLORATION


def measure(sims: int = 1000, games: int = 10) -> list[Row]:
    """Both search the positions of games that OpenSpiel's bot plays against itself."""
    histories, peer_seconds = _timed(lambda: _peer_games(sims, games))
    positions = np.array([position_after(CONNECT_FOUR, moves) for moves in histories])
    seeds = draw_seeds(np.random.default_rng(0), len(positions))
    player = MctsPlayer(CONNECT_FOUR, sims)
    player.choose(positions[:1], seeds[:1])  # compiles
    _, seconds = _timed(lambda: player.choose(positions, seeds))
    total = sims * len(positions)
    task = f"`mcts:sims={sims}`, one core"
    return [Row(task, "simulations/s", total / seconds, "OpenSpiel", total / peer_seconds)]


def _peer_games(sims: int, games: int) -> list[list[int]]:
    """The moves before each position that the bot searched."""
    game = pyspiel.load_game("connect_four")
    evaluator = pyspiel.RandomRolloutEvaluator(1, 0)
    bot = pyspiel.MCTSBot(
        game, evaluator, EXPLORATION, sims, max_memory_mb=1000, solve=False, seed=0, verbose=False
    )
    histories = []
    for _ in range(games):
        state = game.new_initial_state()
        while not state.is_terminal():
            histories.append(state.history())
            state.apply_action(bot.step(state))
    return histories


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and the CPU seconds that it took."""
    start = time.thread_time()
    return work(), time.thread_time() - start
