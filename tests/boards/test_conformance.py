"""What holds on every board, with OpenSpiel as the judge."""

import pickle

import numpy as np
import pytest

from inarow.data.dataset import read_games, write_games
from inarow.data.play import play_games
from inarow.game.notation import format_moves, parse_moves, position_after, position_of_board
from inarow.game.positions import (
    LOST,
    ONGOING,
    after,
    empty_boards,
    legal_moves,
    states,
    stone_counts,
    symmetric_keys,
    to_boards,
)
from inarow.game.rules import CONNECT_FOUR, line_places, name_of, rules_of
from inarow.network import architecture
from inarow.network.architecture import save_model
from inarow.network.features import VERSION, decode, encode
from inarow.network.graph import board_graph
from inarow.network.model import GRAPH, Card, Model
from inarow.network.session import BoardNetwork
from inarow.players.factory import make_player
from inarow.search.solver import solves_games
from inarow.settings.schema import ExplorationSettings
from inarow.support.errors import InputError

LOOKING_AHEAD = ["minimax:depth=2", "minimax:depth=4", "net:sims=1", "net:sims=20", "perfect"]
PLAYERS = ["random", "fixed", "basic", "mcts:sims=30", "net:sims=0", *LOOKING_AHEAD]


def wins(state):
    return [move for move in state.legal_actions() if any(state.child(move).returns())]


def mirrored(rules, moves):
    return np.arange(rules.moves).reshape(-1, rules.columns)[:, ::-1].ravel()[moves]


@pytest.fixture(scope="session")
def stored(rules, tmp_path_factory):
    """A network with random weights, in float32, and the model folder made of it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(architecture, "FAST_FLOAT", "float32")
        network = architecture.build_network(rules, [16], seed=0)
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("model")
    network.set_weights([rng.normal(0, len(w) ** -0.5, w.shape) for w in network.get_weights()])
    lineage = {"seed": 0, "generation": 0, "games": 0, "games_sha256": "", "parent": None}
    card = Card(game=name_of(rules), features=VERSION, method="test", settings={}, **lineage)
    save_model(network, board_graph(rules, network.get_weights()), card, folder)
    return network, folder


def test_games_go_as_in_openspiel(rules, played):
    for game in played.games:
        theirs, ours = game.get_game().new_initial_state(), empty_boards(1, rules)
        for move in game.history():
            assert states(rules, ours) == [ONGOING]
            assert np.flatnonzero(legal_moves(rules, ours)).tolist() == theirs.legal_actions()
            theirs.apply_action(move)
            ours = after(rules, ours, np.array([move]))
        assert states(rules, ours) != [ONGOING]
        assert (states(rules, ours) == [LOST]) == any(game.returns())


def test_boards_show_the_stones_played(rules, played):
    assert stone_counts(played.positions).tolist() == [len(s.history()) for s in played.states]
    for state, position in zip(played.states, played.positions, strict=True):
        marks = np.zeros(rules.cells, int)
        for ply, move in enumerate(state.history()):
            column = range(move, rules.cells, rules.columns)
            marks[max(c for c in column if not marks[c]) if rules.gravity else move] = 1 + ply % 2
        mover = 1 + state.current_player()
        expected = np.where(marks == mover, 1, -np.sign(marks))
        np.testing.assert_array_equal(to_boards(rules, position[None]).ravel(), expected)
        assert position_of_board(rules, marks.tolist()).tobytes() == position.tobytes()


def test_the_table_of_lines_finds_each_win(rules, played):
    for game in played.games:
        *moves, last = game.history()
        board = to_boards(rules, after(rules, position_after(rules, moves)[None], np.array([last])))
        sums = board.ravel()[line_places(rules)].sum(axis=1)
        assert (sums == -rules.k).any() == any(game.returns())


def test_names_moves_and_rules_survive_being_written(rules, played):
    assert rules_of(name_of(rules)) is rules
    assert name_of(pickle.loads(pickle.dumps(rules))) == name_of(rules)
    for game in played.games:
        assert parse_moves(rules, format_moves(rules, game.history())) == game.history()


def test_only_mirror_images_share_a_key(rules, played):
    images = np.array([position_after(rules, mirrored(rules, s.history())) for s in played.states])
    keys = symmetric_keys(rules, played.positions)
    np.testing.assert_array_equal(keys, symmetric_keys(rules, images))
    pairs = zip(played.positions, images, strict=True)
    assert len(set(keys)) == len({min(a.tobytes(), b.tobytes()) for a, b in pairs})


@pytest.mark.parametrize("name", PLAYERS)
def test_players_keep_their_promises(name, rules, played, stored):
    if name == "perfect" and not solves_games(rules):
        if not rules.gravity:  # the others are in tests/search/test_solver_boards.py
            with pytest.raises(InputError, match="too large to solve"):
                make_player(rules, name)
        return
    player = pickle.loads(pickle.dumps(make_player(rules, name, lambda *_: stored[1])))
    choices = player.choose(played.positions, np.arange(len(played.states)))
    legal = legal_moves(rules, played.positions)
    np.testing.assert_array_equal(np.isfinite(choices.scores), legal)
    np.testing.assert_allclose((choices.policy * legal).sum(axis=1), 1, rtol=1e-5)
    assert (np.abs(choices.values) <= 1).all()
    for state, move in zip(played.states, choices.moves.tolist(), strict=True):
        assert move in state.legal_actions()
        if name not in ("random", "fixed", "net:sims=0") and wins(state):
            assert move in wins(state)
        elif name in LOOKING_AHEAD and wins(state.child(move)):
            assert all(wins(state.child(other)) for other in state.legal_actions())


def test_games_survive_a_dataset_and_replay_in_openspiel(rules, peer_game, tmp_path):
    player, exploration = make_player(rules, "basic"), ExplorationSettings(opening_plies=36)
    games = play_games(rules, player, None, exploration, 20, np.random.default_rng(0))
    write_games(rules, games, tmp_path / "games")
    np.testing.assert_equal(tuple(read_games(rules, tmp_path / "games")), tuple(games))
    assert games.policies.any()
    for moves, length, result in zip(games.moves, games.lengths, games.results, strict=True):
        state = peer_game(rules).new_initial_state()
        for move in moves[:length]:
            state.apply_action(move)
        assert state.is_terminal()
        assert state.returns()[0] == result


def test_the_stored_graph_equals_features_plus_keras(rules, played, stored):
    network, folder = stored
    encoded = encode(rules, played.positions)
    expected = decode(rules, *encoded, np.asarray(network(encoded.features.astype(np.float32))))
    assert 0 < encoded.mirrored.mean() < 1
    for engine in (Model(folder, rules), BoardNetwork(rules, (folder / GRAPH).read_bytes())):
        for ours, theirs in zip(engine.evaluate(played.positions), expected, strict=True):
            assert theirs.std() > 0.01
            np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_a_model_refuses_another_board(rules, stored):
    other = rules_of("7x6k5") if rules == CONNECT_FOUR else CONNECT_FOUR
    with pytest.raises(InputError, match=f"plays {name_of(rules)}, not {name_of(other)}"):
        Model(stored[1], other)
