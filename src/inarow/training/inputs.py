"""The models, code and games that settings name."""

from collections.abc import Iterable
from pathlib import Path

from inarow.data.text_files import check_size
from inarow.errors import InputError
from inarow.hashes import hash_of_files
from inarow.players.names import parse_player
from inarow.plugins import plugin_hash
from inarow.settings.training import Recipe


def models_of_players(players: Iterable[str | None]) -> list[str]:
    options = (parse_player(player).options for player in players if player)
    return [option["model"] for option in options if option.get("model")]


def named_models(recipe: Recipe) -> list[str]:
    start = [recipe.init_from] if recipe.init_from else []
    return [*start, *models_of_players([recipe.teacher, recipe.opponent])]


def code_of_players(players: Iterable[str | None]) -> dict[str, str]:
    options = (parse_player(player).options for player in players if player)
    return {one["function"]: plugin_hash(one["function"]) for one in options if "function" in one}


def named_code(recipe: Recipe) -> dict[str, str]:
    """A hash of each module of the user's that the training runs."""
    network = {recipe.architecture: plugin_hash(recipe.architecture)} if recipe.architecture else {}
    return network | code_of_players([recipe.teacher, recipe.opponent])


def own_games_hash(file: str) -> str:
    try:
        check_size(Path(file))
        return hash_of_files(Path(file))
    except OSError as error:
        raise InputError(
            f"a dataset is minimax_games or a file of games, but {file}: {error.strerror}"
        ) from error
