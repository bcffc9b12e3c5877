"""The models, code and games that settings name."""

from collections.abc import Iterable

from inarow.data.reader import files_of
from inarow.players.registry import parse_player
from inarow.settings.schema import TrainingSettings
from inarow.support.code import plugin_hash
from inarow.support.errors import InputError
from inarow.support.files import hash_of_files


def models_of_players(players: Iterable[str | None]) -> list[str]:
    options = (parse_player(player).options for player in players if player)
    return [option["model"] for option in options if option.get("model")]


def named_models(settings: TrainingSettings) -> list[str]:
    start = [settings.init_from] if settings.init_from else []
    return [*start, *models_of_players([settings.teacher, settings.opponent])]


def code_of_players(players: Iterable[str | None]) -> dict[str, str]:
    options = (parse_player(player).options for player in players if player)
    return {one["function"]: plugin_hash(one["function"]) for one in options if "function" in one}


def named_code(settings: TrainingSettings) -> dict[str, str]:
    """A hash of each module of the user's that the training runs."""
    network = (
        {settings.architecture: plugin_hash(settings.architecture)} if settings.architecture else {}
    )
    return network | code_of_players([settings.teacher, settings.opponent])


def own_games_hash(dataset: str) -> str:
    """Of a file, or of the files that are read in a folder."""
    try:
        return hash_of_files(*files_of(dataset))
    except (InputError, OSError) as error:
        raise InputError(f"a dataset is minimax_games or your own games, but {error}") from error
