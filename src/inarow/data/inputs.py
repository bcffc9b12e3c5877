"""The models, code and games that settings name, and copies of them for one training."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from inarow.data.reader import files_of
from inarow.data.runs import cost_file, dataset_folder
from inarow.game.rules import Rules
from inarow.network.model import CARD, GRAPH, TABLE, WEIGHTS, FindModel
from inarow.players.registry import parse_player
from inarow.settings.schema import TrainingSettings
from inarow.support.code import fingerprint
from inarow.support.dialogue import split_command
from inarow.support.errors import InputError
from inarow.support.files import hash_of_files, key_of, write_whole


def models_of_players(players: Iterable[str | None]) -> list[str]:
    options = (parse_player(player).options for player in players if player)
    return [option["model"] for option in options if option.get("model")]


def named_models(settings: TrainingSettings) -> list[str]:
    start = [settings.init_from] if settings.init_from else []
    return [*start, *models_of_players([settings.teacher, settings.opponent])]


def code_of_players(players: Iterable[str | None]) -> dict[str, str]:
    options = (parse_player(player).options for player in players if player)
    return {one["function"]: fingerprint(one["function"]) for one in options if "function" in one}


def named_code(settings: TrainingSettings) -> dict[str, str]:
    """A hash of each module of the user's that the training runs."""
    network = (
        {settings.architecture: fingerprint(settings.architecture)} if settings.architecture else {}
    )
    return network | code_of_players([settings.teacher, settings.opponent])


def programs_of_players(players: Iterable[str | None]) -> dict[str, str]:
    """A hash of each engine's program, and of each file among its arguments."""
    options = (parse_player(player).options for player in players if player)
    words = (word for one in options if "command" in one for word in split_command(one["command"]))
    files = filter(os.path.isfile, words)
    return {os.path.relpath(file): hash_of_files(Path(file)) for file in files}


def named_programs(settings: TrainingSettings) -> dict[str, str]:
    return programs_of_players([settings.teacher, settings.opponent])


def input_files(dataset: str) -> list[Path]:
    try:
        return files_of(dataset)
    except InputError as error:
        raise InputError(f"a dataset is minimax_games or your own games, but {error}") from error


def collect_inputs(
    rules: Rules, models: list[str], dataset: str | None, find: FindModel, project: Path, into: Path
) -> None:
    """Copies the models, and the dataset from `project`. Then `into` is all that training needs."""
    files: dict[Path, Path] = {}
    for name in models:
        folder, copy = find(rules, name), find_among(into)(rules, name)
        # By the names that a model can have, and not by those that its card lists.
        kept = (file for file in (CARD, GRAPH, WEIGHTS, TABLE) if (folder / file).exists())
        files |= {folder / file: copy / file for file in kept}
    if dataset:
        stored = [
            file.relative_to(project) for file in (project / dataset_folder(dataset)).iterdir()
        ]
        cost = filter(None, [cost_file(dataset)])
        files |= {project / file: into / file for file in (*stored, *cost)}
    for file, copy in files.items():
        write_whole(copy, file.read_bytes())
    write_whole(into / "names.json", json.dumps({"dataset": dataset, "models": models}).encode())


def find_among(inputs: Path) -> FindModel:
    """Finds the models that `collect_inputs` copied, by the names that they had."""
    return lambda rules, name: inputs / "models" / key_of(name)
