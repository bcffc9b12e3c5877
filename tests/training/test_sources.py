from functools import partial

import numpy as np
import pytest

from inarow.data.dataset import part_file, write_games
from inarow.data.games import Kind
from inarow.data.runs import MINIMAX_CPU_TIME, MINIMAX_GAMES
from inarow.game.rules import CONNECT_FOUR
from inarow.network.model import find_model
from inarow.support.tables import join_rows
from inarow.training.sources import PlayedGames, StoredGames, searcher

RULES = CONNECT_FOUR


class Favouring:
    def __init__(self, move):
        self.logits = 50 * np.eye(7, dtype=np.float32)[move]

    def evaluate(self, positions):
        return np.tile(self.logits, (len(positions), 1)), np.zeros(len(positions), np.float32)


def games_of(settings, generation, network=None, seed=1):
    def learner():
        return partial(searcher, RULES, settings, network.evaluate)

    jobs = PlayedGames(RULES, settings, seed, find_model).jobs(generation, learner)
    return join_rows(job.work() for job in jobs)


def test_each_generation_is_played_by_the_network_given_for_it(tiny_settings):
    settings = tiny_settings(games=100, opening_plies=0, random_moves=0.0, sampled_moves=0.0)
    for generation, move in ((1, 0), (2, 5)):
        assert set(games_of(settings, generation, Favouring(move)).moves[:, 0]) == {move}


def test_a_teachers_games_differ_by_seed_and_generation(tiny_settings):
    settings = tiny_settings(games=100, teacher="minimax:depth=2", opponent="basic")
    games = join_rows([games_of(settings, 1), games_of(settings, 2), games_of(settings, 1, seed=2)])
    assert (games.kinds == Kind.OPPONENT).any()
    assert len(np.unique(games.moves, axis=0)) > 290


@pytest.mark.parametrize("generations", [1, 2, 5, 8])
def test_stored_games_are_read_and_charged_once(generations, tiny_settings, written_game, tmp_path):
    for number in range(5):
        write_games(
            RULES, written_game(str(number + 1)), part_file(tmp_path / MINIMAX_GAMES, number)
        )
    (tmp_path / MINIMAX_CPU_TIME).parent.mkdir(exist_ok=True)
    (tmp_path / MINIMAX_CPU_TIME).write_text('{"cpu_seconds": 50}')
    source = StoredGames(
        RULES, tiny_settings(dataset="minimax_games", generations=generations), tmp_path
    )
    assert source.jobs(1, None)
    assert source.earlier_cpu_seconds(0) == 0
    read = []
    for generation in range(1, generations + 1):
        read += [job.work().moves[0, 0] for job in source.jobs(generation, None)]
        assert source.earlier_cpu_seconds(generation) == pytest.approx(10 * len(read))
    assert read == [0, 1, 2, 3, 4]
