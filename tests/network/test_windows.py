"""The window network's three forms against each other, and against plain Python."""

from itertools import takewhile

import numpy as np
import onnx
import pytest

from inarow.data.games import replay
from inarow.data.play import play_games
from inarow.game.notation import position_after
from inarow.game.positions import legal_moves, to_boards
from inarow.game.rules import rules_of
from inarow.network.architecture import tf
from inarow.network.session import BoardNetwork, Session
from inarow.network.window_codes import CODES, MOVE, cell_list, coding_of
from inarow.network.window_graph import weights_in, window_graph
from inarow.network.windows import FAR, window_network
from inarow.players.classic import BasicPlayer
from inarow.promotion.candidate import check_graph
from inarow.search.cache import new_cache
from inarow.search.constant_rules import ConstantRules
from inarow.search.puct import SearchSettings, run_round, search
from inarow.settings.schema import ExplorationSettings, TrainingSettings
from inarow.training.examples import Examples
from inarow.training.window_network import FittedWindows

TOLERANCE = {"rtol": 1e-4, "atol": 1e-4}
FIVE = rules_of("five_in_a_row")
SLOW = ["19x19k5_free", "13x12k6_free", "12x10k5", "12x10k6", "tictactoe"]
BOARDS = ["five_in_a_row", "connect4", *(pytest.param(b, marks=pytest.mark.slow) for b in SLOW)]


def positions_of(rules):
    anywhere = ExplorationSettings(open_anywhere=True, random_moves=0.2)
    games = play_games(rules, BasicPlayer(rules), None, anywhere, 6, np.random.default_rng(0))
    return replay(rules, games)[:, :-1][games.played()]


def network_of(rules, channels=32, layers=(64, 32)):
    """With no weight left small or zero."""
    network = FittedWindows(rules, TrainingSettings(channels=channels, layers=list(layers)), 0)
    rng, model = np.random.default_rng(0), network.model
    model.set_weights([w + rng.normal(0, 0.04, w.shape) for w in model.get_weights()])
    return network


@pytest.fixture(scope="module")
def graph():
    return network_of(FIVE).graph()


@pytest.mark.parametrize("shape", [(32, [64, 32]), (64, [7])])
@pytest.mark.parametrize("game", BOARDS)
def test_keras_numba_and_onnx_agree(game, shape):
    rules = rules_of(game)
    network, positions = network_of(rules, *shape), positions_of(rules)
    check_graph(rules, graph := network.graph())
    logits, values = BoardNetwork(rules, graph).evaluate(positions)
    assert values.std() > 10 * TOLERANCE["atol"]
    assert (logits[~legal_moves(rules, positions)] == FAR).all()

    ((scores, value),) = network.heads([cell_list(rules, coding_of(rules), positions)], False)
    stored = window_network(rules, weights_in(rules, graph))(positions)
    for answer in ((scores, np.tanh(value)), network.copy_to_play()(positions), stored):
        np.testing.assert_allclose(answer[0], logits, **TOLERANCE)
        np.testing.assert_allclose(answer[1], values, **TOLERANCE)


@pytest.mark.parametrize("game", ["five_in_a_row", "connect4"])
def test_each_weights_gradient_matches_finite_differences(game):
    rules, rng = rules_of(game), np.random.default_rng(0)
    model = network_of(rules, 64).model
    cells = cell_list(rules, coding_of(rules), positions_of(rules)[:40:2])
    factors = rng.normal(size=(20, rules.moves)) * (model(cells, model.table())[0].numpy() != FAR)

    def loss():
        logits, value = model(cells, model.table())
        return tf.reduce_sum(logits * factors) + 20 * tf.reduce_sum(value)

    with tf.GradientTape() as tape:
        total = loss()
    for weight, gradient in zip(model.weights, tape.gradient(total, model.weights), strict=True):
        start, slope = weight.numpy(), np.linalg.norm(gradient)
        ends = []
        for step in (1e-3, -1e-3, 0):
            weight.assign(start + step * gradient / slope)
            ends.append(float(loss()))
        assert (ends[0] - ends[1]) / 2e-3 == pytest.approx(slope, rel=0.03), weight.path


def test_all_eight_symmetries_hold(graph):
    boards, session = to_boards(FIVE, positions_of(FIVE)[::5]), Session(graph)
    logits, values = session.run(board=boards)
    for turns, way in np.ndindex(4, 2):
        turned, expected = (
            np.rot90(planes, turns, (1, 2))[:, :: 1 - 2 * way]
            for planes in (boards, logits.reshape(boards.shape))
        )
        found = session.run(board=turned.copy())
        np.testing.assert_allclose(found[0].reshape(boards.shape), expected, **TOLERANCE)
        np.testing.assert_allclose(found[1], values, **TOLERANCE)


def test_two_windows_share_a_code_just_if_both_sides_see_the_same():
    positions, pairs = positions_of(FIVE)[::9], set()
    boards = np.pad(to_boards(FIVE, positions), [(0, 0), (4, 4), (4, 4)], constant_values=9)
    cells, starts = cell_list(FIVE, coding_of(FIVE), positions)
    for cell, board in zip(cells, boards.repeat(np.diff(starts), axis=0), strict=True):
        centre = np.add(divmod(cell[MOVE], 15), 4)
        for code, step in zip(
            cell[CODES:], np.array([(0, 1), (1, 0), (1, 1), (1, -1)]), strict=True
        ):
            halves = ([board[*centre + i * way] for i in (1, 2, 3, 4)] for way in (step, -step))
            seen = [[tuple(takewhile({0, s}.__contains__, h)) for s in (1, -1)] for h in halves]
            pairs.add((code, frozenset(map(tuple, seen))))
    codes, views = map(set, zip(*pairs, strict=True))
    assert len(codes) == len(views) == len(pairs) > 300


def test_a_policy_that_is_spread_over_the_board_teaches_nothing():
    positions = np.array([position_after(FIVE, [112])] * 2)
    policies = np.array([legal_moves(FIVE, positions)[0], np.arange(225) == 113], np.uint8)
    _, targets, _ = network_of(FIVE).as_seen(Examples(positions, policies, np.zeros(2)))
    assert targets.sum(axis=1).tolist() == [0, 1]


def test_the_kernel_stands_in_for_no_other_graph(graph):
    changed = onnx.load_model_from_string(graph)
    changed.graph.node[-1].op_type = "Sigmoid"
    table, *dense = weights_in(FIVE, graph)
    unsound = [[table[:-1], *dense], [table * np.nan, *dense], [table, *dense[:2]], [table]]
    unsound.append([table[..., :8], dense[0][:16], *dense[1:4], dense[4][:, :9], dense[5][:9]])
    others = [changed.SerializeToString(), b"no graph", *(window_graph(FIVE, w) for w in unsound)]
    assert [weights_in(FIVE, other) for other in others] == [None] * 7


def test_a_search_that_stays_in_the_kernel_finds_the_same(graph):
    network = window_network(FIVE, weights_in(FIVE, graph))
    given = FIVE, SearchSettings(150, selective=True), network, new_cache(FIVE, 0)
    positions = positions_of(FIVE)[:30:10]
    plain = search(*given, positions, lambda _, *rest: run_round(ConstantRules(FIVE), *rest))
    compiled = search(*given, positions, network.rounds)
    assert plain.visits.sum() > 300 and all(map(np.array_equal, plain, compiled, strict=True))
