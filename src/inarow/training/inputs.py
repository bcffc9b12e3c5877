"""The models and the code that settings name."""

from collections.abc import Iterable

from inarow.players.names import parse_player
from inarow.plugins import plugin_hash
from inarow.settings.training import Recipe


def models_of_players(players: Iterable[str | None]) -> list[str]:
    options = (parse_player(player).options for player in players if player)
    return [option["model"] for option in options if option.get("model")]


def named_models(recipe: Recipe) -> list[str]:
    start = [recipe.init_from] if recipe.init_from else []
    return [*start, *models_of_players([recipe.teacher, recipe.opponent])]


def named_code(recipe: Recipe) -> dict[str, str]:
    """A hash of each module of the user's that the training runs."""
    return {recipe.architecture: plugin_hash(recipe.architecture)} if recipe.architecture else {}
