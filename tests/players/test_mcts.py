import numpy as np
import pytest

from inarow.game.notation import parse_position
from inarow.game.positions import DRAWN, LOST, after, legal_moves, states
from inarow.game.rules import CONNECT_FOUR, board_rules
from inarow.players.classic import MctsPlayer

RULES = CONNECT_FOUR
TWO_COLUMNS_LEFT = "2252576253462244111563365343671351441"


def choose(moves, sims, copies=20, rules=RULES):
    positions = np.tile(parse_position(rules, moves), (copies, 1))
    return MctsPlayer(rules, sims).choose(positions, np.arange(copies))


def random_play_value(positions):
    """The mover's exact mean outcome under uniformly random play, for a batch of one."""
    if (state := states(RULES, positions)[0]) in (DRAWN, LOST):
        return -1 if state == LOST else 0
    moves = np.flatnonzero(legal_moves(RULES, positions))
    return -np.mean([random_play_value(after(RULES, positions, np.array([m]))) for m in moves])


@pytest.mark.parametrize("sims", [1, 2, 7, 200])
def test_takes_an_immediate_win(sims):
    choices = choose("121212", sims)
    assert (choices.moves == 0).all()
    assert (choices.values == 1).all()


def test_blocks_an_immediate_win():
    assert (choose("12121", 1000).moves == 0).all()


def test_opens_near_the_middle():
    assert set(choose("", 5000).moves) <= {2, 3, 4}


@pytest.mark.parametrize("sims", [1, 3, 100])
def test_scores_are_visit_shares_of_legal_moves(sims):
    choices = choose("444444", sims)
    assert (np.isnan(choices.scores) == (np.arange(7) == 3)).all()
    np.testing.assert_array_equal(choices.policy, np.nan_to_num(choices.scores))
    np.testing.assert_allclose(choices.policy.sum(axis=1), 1, rtol=1e-6)
    np.testing.assert_array_equal(choices.policy[range(20), choices.moves], choices.policy.max(1))


def test_one_simulation_is_one_uniformly_random_game():
    moves = TWO_COLUMNS_LEFT
    choices = choose(moves, 1, copies=20_000)
    expected = random_play_value(parse_position(RULES, moves)[None])
    assert choices.values.mean() == pytest.approx(expected, abs=0.025)


def test_values_approach_the_true_outcome():
    assert (choose(TWO_COLUMNS_LEFT, 3000).values < -0.9).all()


def test_an_answer_depends_on_its_seed_and_not_on_its_batch():
    batch = choose("44", 100)
    alone = MctsPlayer(RULES, 100).choose(parse_position(RULES, "44")[None], np.array([7]))
    np.testing.assert_array_equal(alone.scores[0], batch.scores[7])
    assert len(np.unique(batch.scores, axis=0)) > 1


def test_plays_on_other_boards():
    choices = choose("121", 500, rules=board_rules(rows=4, columns=5, k=3))
    assert (choices.moves == 0).all()
