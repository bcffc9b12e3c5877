"""The limits on settings that depend on the board."""

from collections.abc import Callable
from typing import Any

from inarow.errors import InputError
from inarow.game.rules import Rules, rules_of
from inarow.players.factory import make_player
from inarow.players.limits import check_depth, check_opening, check_sims
from inarow.players.names import parse_player
from inarow.settings.project import Settings


def check_board_limits(settings: Settings) -> None:
    """Refuses now what a stage would refuse only after others have run."""
    rules, evaluation = rules_of(settings.game), settings.evaluation

    def check(key: str, limit: Callable[[Rules, Any], None], *values: Any) -> None:
        try:
            for value in filter(None, values):
                limit(rules, value)
        except InputError as error:
            raise InputError(f"params.yaml: {key}: {error}") from error

    for name, recipe in settings.methods.items():
        check(f"methods.{name}", check_sims, recipe.sims)
        check(f"methods.{name}", _check_player, recipe.teacher, recipe.opponent)
    check("minimax_games.depth", check_depth, settings.minimax_games.depth)
    check("evaluation", check_sims, evaluation.sims, evaluation.exam_sims)
    check("evaluation.opponents", _check_player, *evaluation.opponents)
    check("evaluation.opening_plies", check_opening, evaluation.opening_plies)


def _check_player(rules: Rules, name: str) -> None:
    options = parse_player(name).options
    if "model" in options:  # which may have to be fetched
        check_sims(rules, options.get("sims", 0))
    else:
        make_player(rules, name)
