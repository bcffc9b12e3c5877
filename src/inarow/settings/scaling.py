"""Fitting the budgets in params.yaml, which are sized for Connect Four, to another board."""

from typing import TypeVar

from inarow.game.rules import CONNECT_FOUR, rules_of
from inarow.settings.base import Strict
from inarow.settings.project import Settings

Section = TypeVar("Section", bound=Strict)

# For each count: the power of the board's share that it is multiplied by, and its least value.
TRAINING = {"generations": (1, 8), "games": (1, 200), "batch_size": (1, 256), "memory": (1, 1000)}
MINIMAX_GAMES = {"games": (3, 200)}
EVALUATION = {"games": (1.5, 20), "verdict_games": (1, 100)}


def scaled_to_board(settings: Settings) -> Settings:
    """A smaller board has less to learn, and on a larger one every game costs more."""
    ratio = rules_of(settings.game).cells / CONNECT_FOUR.cells
    share = min(ratio, 1 / ratio)
    if share == 1 or not settings.scale_to_board:
        return settings

    def scaled(section: Section, counts: dict) -> Section:
        changes = {}
        for name, (power, least) in counts.items():
            given = getattr(section, name)
            even = 2 * round(given * share**power / 2)  # as a match's games must be
            changes[name] = min(given, max(even, least))
        return section.model_copy(update=changes)

    sections = {
        "methods": {name: scaled(recipe, TRAINING) for name, recipe in settings.methods.items()},
        "minimax_games": scaled(settings.minimax_games, MINIMAX_GAMES),
        "evaluation": scaled(settings.evaluation, EVALUATION if ratio > 1 else {}),
    }
    return settings.model_copy(update=sections)
