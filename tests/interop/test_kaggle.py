"""Real games need Kaggle's package, which is large: see docs/using.md for the command."""

import random

import pytest

from inarow.interop.kaggle import kaggle_agent
from inarow.support.errors import InputError

CONNECT_FOUR = {"rows": 6, "columns": 7, "inarow": 4}


@pytest.fixture(scope="module")
def play():
    """Plays a game in Kaggle's own environment, and gives our agent's reward."""
    kaggle = pytest.importorskip("kaggle_environments")

    def game(ours, opponent, side, **configuration):
        env = kaggle.make("connectx", configuration, debug=True)
        last = env.run([opponent, ours] if side else [ours, opponent])[-1]
        assert [state.status for state in last] == ["DONE", "DONE"]  # not INVALID, ERROR or TIMEOUT
        return last[side].reward

    return game


def test_the_second_player_takes_a_win_over_a_block():
    board = [0] * 21 + [1, 0, 0, 0, 0, 0, 2] * 2 + [1, 0, 0, 1, 0, 0, 2]
    assert kaggle_agent("basic")({"board": board, "mark": 2}, CONNECT_FOUR) == 6


def test_what_cannot_be_played_is_refused():
    with pytest.raises(InputError, match="unknown player"):
        kaggle_agent("minimux")
    with pytest.raises(InputError, match="only connectx"):
        kaggle_agent()({"board": [0] * 9}, {"episodeSteps": 10})
    with pytest.raises(InputError, match="5x4k3 has no champion"):
        kaggle_agent()({"board": [0] * 20}, {"rows": 4, "columns": 5, "inarow": 3})
    with pytest.raises(InputError, match="3 to 19 columns"):
        kaggle_agent("random")({"board": [0] * 120}, {"rows": 4, "columns": 30, "inarow": 3})


@pytest.mark.slow
@pytest.mark.parametrize("player", ["random", "basic", "minimax:depth=4", "mcts", "net:sims=0"])
def test_players_finish_real_games(play, player):
    random.seed(0)
    agent = kaggle_agent(player)
    assert {play(agent, "random", game % 2) for game in range(4)} <= {-1, 0, 1}


@pytest.mark.slow
def test_the_board_comes_from_the_configuration(play):
    random.seed(0)
    agent = kaggle_agent("minimax:depth=4")
    assert [play(agent, "random", side, rows=5, columns=8, inarow=4) for side in (0, 1)] == [1, 1]


@pytest.mark.slow
def test_the_champion_beats_negamax(play):
    random.seed(0)  # negamax breaks its ties at random
    champion = kaggle_agent()
    rewards = [play(champion, "negamax", game % 2) for game in range(100)]
    print(f"won {rewards.count(1)}, drew {rewards.count(0)}, lost {rewards.count(-1)}")
    assert rewards.count(1) >= 98
