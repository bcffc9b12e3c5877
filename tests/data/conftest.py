import numpy as np
import pytest

from inarow.data.play import play_games
from inarow.game.rules import CONNECT_FOUR
from inarow.settings.schema import ExplorationSettings

NO_EXPLORATION = {
    "opening_plies": 0,
    "random_moves": 0.0,
    "sampled_moves": 0.0,
    "clear_value": 0.9,
    "stop_chance": 0.0,
}


@pytest.fixture(scope="session")
def play():
    """Plays games with only the kinds of exploration that are given."""

    def games(player, size, opponent=None, seed=0, **exploration):
        rng = np.random.default_rng(seed)
        return play_games(
            CONNECT_FOUR,
            player,
            opponent,
            ExplorationSettings(**NO_EXPLORATION | exploration),
            size,
            rng,
        )

    return games
