"""Fixtures that tests of several packages share. TensorFlow loads only for those that train."""

import re
import signal
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from inarow.data.games import UNFINISHED, Kind, blank_games
from inarow.data.runs import Run
from inarow.game.notation import parse_moves
from inarow.game.positions import ONGOING, after, draw_seeds, empty_boards, random_moves, states
from inarow.game.rules import CONNECT_FOUR
from inarow.settings.schema import TrainingSettings

RULES = CONNECT_FOUR

# A background job ignores Ctrl-C, and so would the commands that tests press it in.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Every number is pinned, so that tuning the defaults does not move the tests.
TINY_SETTINGS = {
    "opening_plies": 8,
    "random_moves": 0.02,
    "sampled_moves": 0.3,
    "clear_value": 0.9,
    "stop_chance": 0.3,
    "generations": 6,
    "games": 400,
    "sims": 16,
    "exploration": 1.5,
    "prior_weight": 0.5,
    "mean_weight": 8.0,
    "hindsight": 0.7,
    "window": 0.5,
    "memory": 100_000,
    "layers": [48, 48],
    "steps": 60,
    "batch_size": 256,
    "learning_rate": 0.015,
    "weight_decay": 0.05,
    "value_weight": 3.0,
}


class Trained(NamedTuple):
    run: Run
    settings: TrainingSettings


@pytest.fixture(scope="session")
def example():
    """The first block of code in that language below a heading of the manual."""

    def find(page, heading, language):
        text = (Path(__file__).parents[1] / "docs" / page).read_text("utf-8")
        return re.search(f"# {heading}\n.*?```{language}\n(.*?)```", text, re.S)[1]

    return find


@pytest.fixture(scope="session")
def drawn_game():
    return "472424756645422154157737216635626711335331"


@pytest.fixture(scope="session")
def game_won_on_the_last_cell():
    return "766172466654255162352315377342127435411473"


@pytest.fixture(scope="session")
def random_positions():
    """Makes unfinished positions, each with a number of stones from the given range."""

    def make(size, stones=range(42), seed=0, rules=RULES):
        rng, found = np.random.default_rng(seed), empty_boards(0, rules)
        while len(found) < size:
            lengths, positions = rng.choice(stones, size=2 * size), empty_boards(2 * size, rules)
            for ply in range(lengths.max()):
                rows = (ply < lengths) & (states(rules, positions) == ONGOING)
                careful = bool(rng.random() < 0.8)
                moves = random_moves(rules, positions[rows], draw_seeds(rng, rows.sum()), careful)
                positions[rows] = after(rules, positions[rows], moves)
            found = np.concatenate([found, positions[states(rules, positions) == ONGOING]])
        return found[:size]

    return make


@pytest.fixture(scope="session")
def mirrored():
    """Mirrors positions without the code under test."""

    def flip(positions):
        return sum(((positions >> 7 * column) & 127) << 7 * (6 - column) for column in range(7))

    return flip


@pytest.fixture(scope="session")
def written_game():
    """Makes `Games` of one game. Each move is the player's best and has all of the policy."""

    def make(text, result=UNFINISHED):
        moves, games = parse_moves(RULES, text), blank_games(RULES, 1)
        games.lengths[0], games.results[0] = len(moves), result
        games.moves[0, : len(moves)], games.kinds[0, : len(moves)] = moves, Kind.BEST
        games.policies[0, range(len(moves)), moves] = 255
        return games

    return make


@pytest.fixture(scope="session")
def tiny_settings():
    """Makes a method that trains in seconds, with any changes given."""
    return lambda **changes: TrainingSettings(**TINY_SETTINGS | changes)


@pytest.fixture(scope="session")
def train():
    """Runs a method to its end in a project folder."""
    from inarow.training import loop

    def run_to_the_end(project, settings, seed=1, **options):
        run = Run(project, "tiny", seed)
        loop.train(RULES, settings, run, datasets=project, **options)
        return Trained(run, settings)

    return run_to_the_end


@pytest.fixture(scope="session")
def break_off(train):
    """Trains as `train` does, but presses Ctrl-C after the given generation."""

    def run_until(project, settings, last):
        def report(generation):
            if generation.number == last:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            train(project, settings, report=report)

    return run_until


@pytest.fixture(scope="session")
def trained(train, tiny_settings, tmp_path_factory):
    """One finished self-play run with a checkpoint for every generation. Do not write to it."""
    return train(tmp_path_factory.mktemp("trained"), tiny_settings())


@pytest.fixture(scope="session")
def trained_model(trained):
    """The folder of that run's last model."""
    return trained.run.final_model()
