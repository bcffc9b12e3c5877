from types import SimpleNamespace

import numpy as np
import pytest

from inarow.game.bitboards import winning_moves
from inarow.game.notation import parse_position
from inarow.game.positions import ONGOING, legal_moves, states, to_boards
from inarow.game.rules import CONNECT_FOUR
from inarow.players.classic import PerfectPlayer
from inarow.players.net import SearchPlayer
from inarow.search import tree
from inarow.search.cache import new_cache
from inarow.search.puct import SLOTS, SearchSettings, search

RULES = CONNECT_FOUR
WEIGHTS = np.random.default_rng(0).integers(-8, 9, (42, 8)).astype(np.float32) / 32


class Arbitrary:
    """A network that knows nothing. Its sums are exact, so batches cannot change their rounding."""

    def __init__(self):
        self.seen = []

    def __call__(self, positions):
        self.seen += positions.tolist()
        outputs = to_boards(RULES, positions).reshape(-1, 42) @ WEIGHTS
        return outputs[:, :7].copy(), np.clip(outputs[:, 7] / 2, -0.9, 0.9)


def settings(sims):
    return SearchSettings(sims, c_puct=1.5, fpu_reduction=0.2, temperature=1.0)


def cache(bits=0):
    return new_cache(RULES, bits)


def outcomes(positions):
    return PerfectPlayer(RULES, exact=False).choose(positions, np.arange(len(positions))).scores


def assert_same(stats, expected):
    for field, expected_field in zip(stats, expected, strict=True):
        np.testing.assert_array_equal(field, expected_field)


@pytest.mark.parametrize("sims", [1, 2, 3, 16, 100])
def test_evaluates_at_most_sims_positions(sims, random_positions):
    counts = []
    for position in random_positions(60):
        network = Arbitrary()
        search(RULES, settings(sims), network, cache(), position[None])
        counts.append(len(network.seen))
    assert max(counts) == sims


def test_evaluates_only_unfinished_positions_and_each_once(random_positions):
    for position in random_positions(20, range(4, 30)):
        network = Arbitrary()
        search(RULES, settings(200), network, cache(), position[None])
        seen = np.array(network.seen, np.int64).reshape(-1, 2)
        assert len(np.unique(seen, axis=0)) == len(seen)
        assert (states(RULES, seen) == ONGOING).all()


@pytest.mark.parametrize("sims", [8, 400])
def test_proofs_agree_with_the_solver(sims, random_positions):
    positions = random_positions(600, range(20, 42))
    # With a win in one at hand, the other moves are not looked at.
    positions = positions[[not winning_moves(RULES, *position) for position in positions]]
    found = search(RULES, settings(sims), Arbitrary(), cache(), positions)
    proven = found.proven & legal_moves(RULES, positions)
    np.testing.assert_array_equal(found.means[proven], outcomes(positions)[proven])
    assert set(found.means[proven]) == {-1, 0, 1}


def test_plays_endgames_perfectly_with_a_useless_network(random_positions):
    positions = random_positions(300, range(34, 42))
    choices = SearchPlayer(RULES, Arbitrary(), settings(2000)).choose(positions, np.arange(300))
    truth = outcomes(positions)
    np.testing.assert_array_equal(truth[range(300), choices.moves], np.nanmax(truth, axis=1))


def test_proves_a_double_threat():
    found = search(RULES, settings(50), Arbitrary(), cache(), parse_position(RULES, "3344")[None])
    won = np.flatnonzero(found.proven[0] & (found.means[0] == 1))
    assert len(won)
    assert set(won) <= {1, 4}


def test_follows_the_value_from_the_movers_side():
    def likes_the_first_cell(positions):
        values = 0.8 * ((positions[:, 0] & 1) - (positions[:, 1] & 1))
        return np.zeros((len(positions), 7), np.float32), values.astype(np.float32)

    positions = np.array([parse_position(RULES, moves) for moves in ("", "4")])
    found = search(RULES, settings(60), likes_the_first_cell, cache(), positions)
    assert found.visits.argmax(axis=1).tolist() == [0, 0]
    assert (found.means[:, 0] > 0.5).all()


@pytest.mark.parametrize("bits", [1, 6, 16])
def test_the_cache_never_changes_a_result(bits, random_positions):
    positions, kept = random_positions(200), cache(bits)
    expected = search(RULES, settings(40), Arbitrary(), cache(), positions)
    for _ in range(2):
        assert_same(search(RULES, settings(40), Arbitrary(), kept, positions), expected)


def test_the_cache_saves_evaluations(random_positions):
    positions, kept, first, second = random_positions(20), cache(16), Arbitrary(), Arbitrary()
    search(RULES, settings(40), first, kept, positions)
    search(RULES, settings(40), second, kept, positions)
    assert len(second.seen) < len(first.seen) / 10


def test_a_reused_slot_keeps_nothing_of_its_last_tree(random_positions):
    positions = random_positions(3 * SLOTS)
    together = search(RULES, settings(20), Arbitrary(), cache(), positions)
    alone = search(RULES, settings(20), Arbitrary(), cache(), positions[-50:])
    assert_same([field[-50:] for field in together], alone)


def test_a_lost_forced_move_is_backed_up_without_dividing_by_zero(monkeypatch):
    """Run as Python, since compiled code makes a NaN in silence."""
    monkeypatch.setattr(tree, "_try_to_prove", tree._try_to_prove.py_func)
    monkeypatch.setattr(tree, "is_selective", tree.is_selective.py_func)
    node = SimpleNamespace(edges=1, visits=0, total=0, weight=0, mean=0, proven=False)
    edge, won = SimpleNamespace(child=1, visits=0, mean=0), SimpleNamespace(mean=1, proven=True)
    one_step = tree.Tree([node, won], {(0, 0): edge}, None, np.zeros((1, 2), int))
    tree.back_up.py_func(RULES, one_step, 1)
    assert (node.proven, node.mean) == (True, -1)
