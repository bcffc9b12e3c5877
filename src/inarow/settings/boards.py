"""Fitting the settings, which are sized for Connect Four, to another board and its limits."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from inarow.game.rules import CONNECT_FOUR, Rules, name_of, rules_of
from inarow.players.base import check_opening
from inarow.players.classic import check_depth
from inarow.players.factory import make_player
from inarow.players.registry import check_sims, parse_player
from inarow.search.solver import solves_games
from inarow.settings.memory import check_memory
from inarow.settings.schema import Settings, Strict
from inarow.support.errors import InputError

Section = TypeVar("Section", bound=Strict)

# For each count: the power of the board's share that it is multiplied by, and its least value.
TRAINING = {"generations": (1, 8), "games": (1, 200), "batch_size": (1, 256), "memory": (1, 1000)}
MINIMAX_GAMES = {"games": (3, 200)}
EVALUATION = {"games": (1.5, 20), "verdict_games": (1, 100)}


def scaled_to_board(
    settings: Settings, is_the_users: Callable[..., bool], tell: Callable[[str], object]
) -> Settings:
    """A smaller board has less to learn, and on a larger one every game costs more.

    `is_the_users` takes the path to a count, and says whether that must stay as it is.
    """
    ratio = rules_of(settings.game).cells / CONNECT_FOUR.cells
    share = min(ratio, 1 / ratio)
    if share == 1 or not settings.scale_to_board:
        return settings

    def scaled(section: Section, counts: dict, *path: str) -> Section:
        changes = {}
        for name, (power, least) in counts.items():
            given = getattr(section, name)
            even = 2 * round(given * share**power / 2)  # as a match's games must be
            if max(even, least) < given and not is_the_users(*path, name):
                changes[name] = max(even, least)
        if changes:
            listed = ", ".join(f"{name} {count:,}" for name, count in changes.items())
            tell(f"Scaled to {settings.game}, {'.'.join(path)} has {listed}.")
        return section.model_copy(update=changes)

    sections = {
        "methods": {
            name: scaled(training, TRAINING, "methods", name)
            for name, training in settings.methods.items()
        },
        "minimax_games": scaled(settings.minimax_games, MINIMAX_GAMES, "minimax_games"),
        "evaluation": scaled(settings.evaluation, EVALUATION if ratio > 1 else {}, "evaluation"),
    }
    return settings.model_copy(update=sections)


def check_board_limits(settings: Settings) -> None:
    """Refuses now what a stage would refuse only after others have run."""
    rules, evaluation = rules_of(settings.game), settings.evaluation

    def check(key: str, limit: Callable[..., None], *values: Any) -> None:
        try:
            for value in filter(None, values):
                limit(rules, value)
        except InputError as error:
            raise InputError(f"params.yaml: {key}: {error}") from error

    for name, training in settings.methods.items():
        check(f"methods.{name}", check_sims, training.sims)
        check(f"methods.{name}", _check_player, training.teacher, training.opponent)
        check(
            f"methods.{name}", partial(check_memory, minimax_games=settings.minimax_games), training
        )
    check("minimax_games.depth", check_depth, settings.minimax_games.depth)
    check("evaluation", check_sims, evaluation.sims, evaluation.exam_sims)
    check("evaluation.opponents", _check_player, *evaluation.opponents)
    check("evaluation.opening_plies", check_opening, evaluation.opening_plies)


def _check_player(rules: Rules, name: str) -> None:
    kind, options = parse_player(name)
    if kind == "perfect" and not options["nodes"] and not solves_games(rules):
        raise InputError(f"{name_of(rules)} is too large to solve from the first move")
    if "model" in options:  # which may have to be fetched
        check_sims(rules, options.get("sims", 0))
    else:
        make_player(rules, name)
