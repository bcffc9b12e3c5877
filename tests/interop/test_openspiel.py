import json

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms.evaluate_bots import evaluate_bots

from inarow.game.board import Board
from inarow.game.rules import CONNECT_FOUR
from inarow.interop.openspiel import OpenSpielBot, _rules_of
from inarow.players.factory import make_player
from inarow.support.errors import InputError


def returns_against_random(name, player, games=10):
    """Our bot's returns. Each of its moves is checked against OpenSpiel's legal ones."""
    game = pyspiel.load_game(name)
    ours, returns = OpenSpielBot(game, player), []
    for number in range(games):
        side, state = number % 2, game.new_initial_state()
        theirs = pyspiel.make_uniform_random_bot(1 - side, number)
        while not state.is_terminal():
            action = (ours if state.current_player() == side else theirs).step(state)
            assert action in state.legal_actions()
            state.apply_action(action)
        returns.append(state.returns()[side])
    return returns


def test_the_champion_wins_from_either_side():
    assert returns_against_random("connect_four", "net", 20) == [1] * 20


def test_a_player_can_be_an_object():
    assert returns_against_random("connect_four", make_player(CONNECT_FOUR, "minimax")) == [1] * 10


@pytest.mark.parametrize(
    "name",
    [
        "tic_tac_toe",
        "connect_four(rows=5,columns=8,x_in_row=4)",
        "mnk(m=6,n=5,k=4)",
        "gomoku(size=6,connect=4)",
    ],
)
def test_the_board_comes_from_the_game(name):
    returns = returns_against_random(name, "minimax:depth=4")
    assert min(returns) >= 0 and sum(returns) >= 7


def test_a_player_of_another_board_is_refused():
    with pytest.raises(InputError, match="plays connect4, not tictactoe"):
        OpenSpielBot(pyspiel.load_game("tic_tac_toe"), make_player(CONNECT_FOUR, "random"))


def test_both_of_openspiels_match_runners_accept_the_bot():
    game = pyspiel.load_game("connect_four")
    bots = [OpenSpielBot(game, "net:sims=50"), OpenSpielBot(game, "random")]
    opening = game.new_initial_state().child(3).child(3)
    assert evaluate_bots(opening.clone(), bots, np.random.default_rng(0)) == [1, -1]
    assert pyspiel.evaluate_bots(opening.clone(), bots, 0) == [1, -1]


@pytest.mark.parametrize("name", ["chess", "gomoku(wrap=true)", "misere(game=connect_four())"])
def test_other_games_are_refused(name):
    with pytest.raises(InputError, match="inarow plays connect_four"):
        OpenSpielBot(pyspiel.load_game(name), "random")


@pytest.mark.parametrize(
    "name", ["connect_four", "tic_tac_toe", "mnk(m=5,n=4,k=4)", "gomoku(size=5,connect=4)"]
)
def test_the_board_is_read_from_the_state_and_not_from_its_history(name):
    def watcher(board, moves, rng):
        assert moves == state.legal_actions()
        assert (board == expected.array()).all()
        return rng.choice(moves)

    game = pyspiel.load_game(name)
    rules, bot = _rules_of(game), OpenSpielBot(game, watcher)
    for _ in range(5):
        state, expected = game.new_initial_state(), Board(game=rules)
        while not state.is_terminal():
            if "(" not in name:  # OpenSpiel has JSON for these two
                state = game.new_initial_state(json.loads(state.to_json()))
                assert not state.history()
            state.apply_action(action := bot.step(state))
            expected = expected.apply(action)
