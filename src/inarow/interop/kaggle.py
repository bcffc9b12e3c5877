"""Any player as an agent of Kaggle's ConnectX."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from inarow.api.players import AnyPlayer, game_of
from inarow.game.rules import board_rules
from inarow.interop.adapter import Adapter
from inarow.support.errors import InputError

Agent = Callable[[Mapping[str, Any], Mapping[str, Any]], int]


def kaggle_agent(player: AnyPlayer = "net", seed: int = 0) -> Agent:
    """The player loads on its first move, which is when Kaggle tells the board's size."""
    game_of(player)  # checks a name, as during a game Kaggle would hide the message

    @cache
    def adapter_at(rows: int, columns: int, k: int) -> Adapter:
        return Adapter(board_rules(rows, columns, k, gravity=True), player, seed)

    def act(observation: Mapping[str, Any], configuration: Mapping[str, Any]) -> int:
        if "inarow" not in configuration:
            raise InputError("of Kaggle's environments, inarow plays only connectx")
        adapter = adapter_at(
            configuration["rows"], configuration["columns"], configuration["inarow"]
        )
        return adapter.move(list(observation["board"]))

    return act
