"""Any player as a policy for PettingZoo's classic games."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.api.players import AnyPlayer
from inarow.game.rules import board_rules
from inarow.interop.adapter import Adapter
from inarow.support.errors import InputError

Policy = Callable[[Mapping[str, NDArray]], int]
# An environment tells its size, but not its line's length or whether stones fall.
K_AND_GRAVITY = {"connect_four_v3": (4, True), "tictactoe_v3": (3, False)}


def pettingzoo_policy(env: Any, player: AnyPlayer = "net", seed: int = 0) -> Policy:
    """From the observation of the agent whose turn it is to that agent's action."""
    if (name := env.metadata.get("name")) not in K_AND_GRAVITY:
        raise InputError(f"inarow plays {' and '.join(K_AND_GRAVITY)}, not {name}")
    rows, columns, _ = env.observation_space(env.possible_agents[0])["observation"].shape
    adapter = Adapter(board_rules(rows, columns, *K_AND_GRAVITY[name]), player, seed)

    def act(observation: Mapping[str, NDArray]) -> int:
        if not np.any(observation["action_mask"]):
            raise InputError("this observation allows no action: it is not that agent's turn")
        own, other = np.reshape(observation["observation"], (-1, 2)).T
        first, second = (own, other) if own.sum() == other.sum() else (other, own)
        return adapter.move((first + 2 * second).tolist())

    return act
