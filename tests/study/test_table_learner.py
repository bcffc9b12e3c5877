import pickle
from collections import Counter

import numpy as np
import pytest

from inarow import api
from inarow.data.dataset import read_dataset
from inarow.data.games import Kind
from inarow.data.runs import Run
from inarow.game.notation import parse_position
from inarow.game.rules import CONNECT_FOUR, rules_of
from inarow.network.model import TABLE, Model, read_card
from inarow.players.factory import make_player
from inarow.study.learners import TableLearner
from inarow.study.tables import unpack, values_of
from inarow.support.errors import InputError

RULES = CONNECT_FOUR


@pytest.fixture(scope="module")
def settings(tiny_settings):
    return tiny_settings(
        learner="outcome_table", generations=3, games=100, window=1.0, stop_chance=0.0
    )


@pytest.fixture(scope="module")
def run(train, settings, tmp_path_factory):
    return train(tmp_path_factory.mktemp("table"), settings).run


def test_the_table_holds_the_counts_of_its_games(run):
    expected = {}
    for games in read_dataset(RULES, run.games):
        for length, result, moves, kinds in zip(*games[:4], strict=True):
            columns = [""] * 7
            for ply in range(length):
                if kinds[ply] != Kind.OPENING:
                    board = min(tuple(columns), tuple(reversed(columns)))
                    expected.setdefault(board, [0, 0, 0])[1 + int(result) * (-1) ** ply] += 1
                columns[moves[ply]] += "xo"[ply % 2]
    stored = unpack((run.final_model() / TABLE).read_bytes()).outcomes.tolist()
    assert Counter(map(tuple, stored)) == Counter(map(tuple, expected.values()))


def test_a_position_is_worth_its_likeliest_outcome_and_steers_the_search(settings, written_game):
    learner = TableLearner(RULES, settings, 1)
    for moves, result in (("1212121", 1), ("1212121", 1), ("12121232", -1), ("43434353", -1)):
        learner.take_in(written_game(moves, result))
    player = pickle.loads(pickle.dumps(learner.player()))()
    positions = np.array([parse_position(RULES, moves) for moves in ("1", "7", "4", "3")])
    values = values_of(RULES, player.table, positions)
    assert values == pytest.approx([-1, -1, 1, np.nan], nan_ok=True)
    empty = np.array([parse_position(RULES, "")] * 200)
    shares = player.choose(empty, np.arange(200)).policy.mean(axis=0)
    assert shares[0] > shares[1] > shares[3]


def test_an_empty_table_plays_as_plain_mcts(run, random_positions):
    positions, seeds = random_positions(50), np.arange(50)
    names = f"net:model={run.untrained_model},sims=50", "mcts:sims=50"
    ours, plain = (make_player(RULES, name).choose(positions, seeds) for name in names)
    assert (ours.policy == plain.policy).all()


def test_a_resumed_run_ends_in_the_same_bytes(train, break_off, settings, run, tmp_path):
    broken = Run(tmp_path, "tiny", 1)
    break_off(tmp_path, settings, 2)
    train(tmp_path, settings)
    assert read_card(broken.final_model()) == read_card(run.final_model())


def test_a_table_is_a_model_like_any_other(train, settings, run, tmp_path):
    model = run.final_model()
    assert api.analyze("121212", f"net:model={model},sims=0")[0].best == 1
    with pytest.raises(InputError, match="plays connect4"):
        Model(model, rules_of("tictactoe"))
    further = train(tmp_path, settings.model_copy(update={"init_from": str(model)}), seed=2).run
    assert read_card(further.checkpoint(0)).sha256 == read_card(model).sha256
    sizes = [
        len(Model(folder, RULES).table.player(1).table.keys)
        for folder in (model, further.final_model())
    ]
    assert sizes[0] < sizes[1]
