"""What every player promises."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from inarow.game.positions import draw_seeds, legal_moves
from inarow.game.rules import CONNECT_FOUR
from inarow.players.factory import make_player
from inarow.players.registry import KINDS, parse_player

RULES = CONNECT_FOUR
NAMES = [
    "random",
    "fixed",
    "basic",
    "heuristic",
    "minimax:depth=1",
    "minimax:depth=4",
    "mcts:sims=1",
    "mcts:sims=50",
    "perfect",
    "perfect:exact=false",
    "net:sims=0",
    "net:sims=1",
    "net:sims=30",
    "lookahead:depth=2",
    f"python:{__name__}:any_move",
]
SEEDS = draw_seeds(np.random.default_rng(0), 120)


def any_move(board, moves, rng):
    return rng.choice(moves)


@pytest.fixture(scope="module", params=NAMES)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def player(name, request):
    return make_player(RULES, name, lambda *_: request.getfixturevalue("trained_model"))


@pytest.fixture(scope="module")
def positions(random_positions):
    """Few stones are rare, since the solver is slow on them."""
    parts = (3, range(3)), (97, range(18, 38)), (20, range(38, 42))
    return np.concatenate([random_positions(*part) for part in parts])


@pytest.fixture(scope="module")
def choices(player, positions):
    return player.choose(positions, SEEDS)


def test_every_kind_is_tested():
    assert {parse_player(name).kind for name in NAMES} == set(KINDS) - {"engine"}  # no gravity


def test_plays_a_legal_move_with_the_top_score(positions, choices):
    chosen = range(len(positions)), choices.moves
    assert legal_moves(RULES, positions)[chosen].all()
    np.testing.assert_array_equal(choices.scores[chosen], np.nanmax(choices.scores, axis=1))


def test_scores_are_nan_for_full_columns_only(positions, choices):
    legal = legal_moves(RULES, positions)
    assert not legal.all()
    assert np.isnan(choices.scores[~legal]).all()
    assert np.isfinite(choices.scores[legal]).all()


def test_the_policy_is_a_distribution_over_legal_moves(positions, choices):
    np.testing.assert_allclose(choices.policy.sum(axis=1), 1, rtol=1e-5)
    assert (choices.policy >= 0).all()
    assert not choices.policy[~legal_moves(RULES, positions)].any()


def test_values_lie_between_a_loss_and_a_win(positions, choices):
    assert choices.values.shape == (len(positions),)
    assert (np.abs(choices.values) <= 1).all()


def test_the_same_seeds_give_the_same_answer_on_any_thread(player, positions, choices):
    given = positions.copy(), SEEDS.copy()
    with ThreadPoolExecutor(2) as pool:
        for again in pool.map(lambda _: player.choose(*given), range(2)):
            np.testing.assert_equal(tuple(again), tuple(choices))
    np.testing.assert_equal(given, (positions, SEEDS))


@pytest.mark.parametrize("size", [1, 7, 60])
def test_an_answer_does_not_depend_on_its_batch(size, player, positions, choices):
    rows = np.random.default_rng(size).permutation(len(positions))[:size]
    part = player.choose(positions[rows], SEEDS[rows])
    np.testing.assert_array_equal(part.moves, choices.moves[rows])
    for field, whole in zip(part[1:], choices[1:], strict=True):
        np.testing.assert_allclose(field, whole[rows], atol=1e-5)
