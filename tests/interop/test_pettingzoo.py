import subprocess
import sys

import pytest
from pettingzoo import make

from inarow.interop.pettingzoo import pettingzoo_policy
from inarow.support.errors import InputError


def rewards_against_random(env, player, games):
    policy, rewards = pettingzoo_policy(env, player), []
    for number in range(games):
        env.reset(seed=number)
        ours, theirs = env.possible_agents[number % 2], env.possible_agents[1 - number % 2]
        env.action_space(theirs).seed(number)
        for agent in env.agent_iter():
            observation, reward, ended, cut_short, _ = env.last()
            mask = observation["action_mask"]
            if ended or cut_short:
                rewards += [reward] * (agent == ours)
                env.step(None)
                continue
            action = policy(observation) if agent == ours else env.action_space(agent).sample(mask)
            assert mask[action]
            env.step(action)
    return rewards


def test_the_champion_wins_from_either_side():
    assert rewards_against_random(make("aec", "classic/connect_four_v3"), "net", 20) == [1] * 20


def test_minimax_never_loses_at_tic_tac_toe():
    rewards = rewards_against_random(make("aec", "classic/tictactoe_v3"), "minimax:depth=9", 20)
    assert min(rewards) >= 0 and sum(rewards) >= 14


def test_the_waiting_agents_observation_is_refused():
    env = make("aec", "classic/connect_four_v3")
    env.reset()
    with pytest.raises(InputError, match="not that agent's turn"):
        pettingzoo_policy(env, "random")(env.observe("player_1"))


def test_other_games_are_refused():
    with pytest.raises(InputError, match="not rps_v2"):
        pettingzoo_policy(make("aec", "classic/rps_v2"), "random")


def test_an_adapter_loads_no_ecosystem_and_no_framework():
    script = "import sys, inarow.interop.kaggle, inarow.interop.pettingzoo; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"kaggle_environments", "pettingzoo", "pyspiel", "tensorflow", "mlflow"}
