"""An estimate of the memory that a training takes. docs/install.md has it beside measurements."""

from itertools import pairwise

from inarow.game.positions import empty_boards
from inarow.game.rules import Rules
from inarow.network.features import feature_count, output_count
from inarow.settings.schema import MINIMAX, MinimaxGames, TrainingSettings
from inarow.support.errors import InputError
from inarow.support.machine import usable_memory

LIBRARIES = 850_000_000
PER_WEIGHT = 64  # with its gradient, its momentum, and the copies that play and are stored
PER_ACTIVATION = 12
COPIES_OF_GAMES = 5  # as shards, joined, split and as examples, while the next ones are played
POSITIONS_PER_SECOND = 200_000  # more than a core can play and fit


def training_bytes(
    rules: Rules,
    training: TrainingSettings,
    minimax_games: MinimaxGames,
    cpu_seconds: float | None = None,
) -> dict[str, int]:
    """By the setting that decides each part. With `cpu_seconds`, the training ends by the clock."""
    games = training.games
    if training.dataset == MINIMAX:
        games = -(-minimax_games.games // training.generations)
    positions = training.generations * games * rules.cells
    if cpu_seconds:
        positions = int(cpu_seconds * POSITIONS_PER_SECOND)
    elif training.own_games:
        positions = training.memory
    is_ours = training.learner == "network" and not (training.architecture or training.init_from)
    widths = [feature_count(rules), *training.layers, output_count(rules)] if is_ours else []
    activations = sum(widths)
    if is_ours and training.network == "windows":
        widths = [2 * training.channels, *training.layers, training.channels]
        activations = sum(widths) + 3 * rules.cells * training.channels
    return {
        "memory": min(training.memory, positions) * _position_bytes(rules),
        "games": COPIES_OF_GAMES * games * rules.cells * (rules.moves + 4),
        "layers": PER_WEIGHT * sum(inputs * outputs for inputs, outputs in pairwise(widths)),
        "batch_size": PER_ACTIVATION * training.batch_size * activations,
    }


def total_bytes(parts: dict[str, int]) -> int:
    return LIBRARIES + sum(parts.values())


def check_memory(rules: Rules, training: TrainingSettings, minimax_games: MinimaxGames) -> None:
    parts, usable = training_bytes(rules, training, minimax_games), usable_memory()
    # The replay buffer takes room only as it fills, but the system must grant all of it at once.
    if (reserved := training.memory * _position_bytes(rules)) > usable:
        parts["memory"] = reserved
    if (needed := total_bytes(parts)) > usable:
        raise InputError(
            f"training would take about {needed / 1e9:,.1f} GB, and this machine allows "
            f"{usable / 1e9:,.1f}: lower `{max(parts, key=parts.__getitem__)}`"
        )


def _position_bytes(rules: Rules) -> int:
    return empty_boards(1, rules).nbytes + rules.moves + 4
