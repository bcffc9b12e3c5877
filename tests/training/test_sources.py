import numpy as np
import pytest

from inarow.data.dataset import part_file, read_dataset, write_games
from inarow.data.games import Kind
from inarow.data.runs import MINIMAX_CPU_TIME, MINIMAX_GAMES, Run
from inarow.game.rules import CONNECT_FOUR
from inarow.network.find import find_model
from inarow.tables import join_rows
from inarow.training.sources import source_of

RULES = CONNECT_FOUR


class Favouring:
    def __init__(self, move):
        self.logits = 50 * np.eye(7, dtype=np.float32)[move]

    def evaluate(self, positions):
        return np.tile(self.logits, (len(positions), 1)), np.zeros(len(positions), np.float32)


def source_for(recipe, project, seed=1):
    return source_of(RULES, recipe, Run(project, "tiny", seed), find_model)


def games_of(source, generation, network=None):
    return join_rows(job.work() for job in source.jobs(generation, network))


def test_each_generation_is_played_by_the_network_given_for_it(tiny_recipe, tmp_path):
    recipe = tiny_recipe(games=100, opening_plies=0, random_moves=0.0, sampled_moves=0.0)
    source = source_for(recipe, tmp_path)
    for generation, move in ((1, 0), (2, 5)):
        assert set(games_of(source, generation, Favouring(move)).moves[:, 0]) == {move}


def test_a_teachers_games_are_stored_and_differ_by_seed_and_generation(tiny_recipe, tmp_path):
    recipe = tiny_recipe(games=100, teacher="minimax:depth=2", opponent="basic")
    source = source_for(recipe, tmp_path)
    games = join_rows(games_of(source, generation) for generation in (1, 2))
    stored = join_rows(read_dataset(RULES, Run(tmp_path, "tiny", 1).games))
    np.testing.assert_equal(tuple(stored), tuple(games))
    assert (games.kinds == Kind.OPPONENT).any()
    other = games_of(source_for(recipe, tmp_path, seed=2), 1)
    assert len(np.unique(join_rows([games, other]).moves, axis=0)) > 290


@pytest.mark.parametrize("generations", [1, 2, 5, 8])
def test_stored_games_are_read_and_charged_once(generations, tiny_recipe, written_game, tmp_path):
    for number in range(5):
        write_games(
            RULES, written_game(str(number + 1)), part_file(tmp_path / MINIMAX_GAMES, number)
        )
    (tmp_path / MINIMAX_CPU_TIME).parent.mkdir(exist_ok=True)
    (tmp_path / MINIMAX_CPU_TIME).write_text('{"cpu_seconds": 50}')
    source = source_for(tiny_recipe(dataset="minimax_games", generations=generations), tmp_path)
    assert source.jobs(1, None)
    assert source.earlier_cpu_seconds(0) == 0
    read = []
    for generation in range(1, generations + 1):
        read += [job.work().moves[0, 0] for job in source.jobs(generation, None)]
        assert source.earlier_cpu_seconds(generation) == pytest.approx(10 * len(read))
    assert read == [0, 1, 2, 3, 4]
