import numpy as np
import pytest

from inarow.game.notation import parse_position
from inarow.game.positions import legal_moves
from inarow.game.rules import CONNECT_FOUR
from inarow.players.net import PolicyPlayer, SearchPlayer
from inarow.search.puct import SearchSettings

RULES = CONNECT_FOUR


def player_with(logits_of, sims):
    def evaluate(positions):
        return logits_of(positions).astype(np.float32), np.zeros(len(positions), np.float32)

    if sims == 0:
        return PolicyPlayer(RULES, evaluate)
    search = SearchSettings(sims, c_puct=1.5, fpu_reduction=0.2, temperature=1.0)
    return SearchPlayer(RULES, evaluate, search, prior_weight=0.5, mean_weight=8.0)


def likes_the_last_column(positions):
    return np.tile(10.0 * (np.arange(7) == 6), (len(positions), 1))


def choose(player, moves):
    return player.choose(parse_position(RULES, moves)[None], np.zeros(1, np.int64))


@pytest.mark.parametrize("sims", [0, 1, 2, 50])
def test_a_policy_with_all_its_mass_on_full_columns_still_plays(sims, random_positions):
    positions = random_positions(200, range(28, 42))
    legal = legal_moves(RULES, positions)
    player = player_with(lambda batch: np.where(legal_moves(RULES, batch), -1e30, 1e30), sims)
    choices = player.choose(positions, np.arange(200))
    assert legal[range(200), choices.moves].all()
    assert np.isfinite(choices.scores[legal]).all()
    assert np.isfinite(choices.values).all()
    np.testing.assert_allclose((choices.policy * legal).sum(axis=1), 1, rtol=1e-5)


def test_without_search_there_is_no_lookahead():
    assert choose(player_with(likes_the_last_column, 0), "121212").moves == [6]


@pytest.mark.parametrize("sims", [1, 2, 30])
@pytest.mark.parametrize("moves", ["121212", "12121"])
def test_search_wins_and_blocks_whatever_the_policy(moves, sims):
    choices = choose(player_with(likes_the_last_column, sims), moves)
    assert choices.moves == [0]
    assert choices.policy[0, 0] > 0.99


@pytest.mark.parametrize(("moves", "value"), [("121212", 1), ("3344", 1), ("33445", -1)])
def test_a_proven_position_has_its_exact_value(moves, value):
    assert choose(player_with(likes_the_last_column, 100), moves).values == [value]
