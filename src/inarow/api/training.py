"""Training from Python, and games as arrays for trainings of the user's own."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from inspect import isfunction
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import ValidationError

from inarow.api.players import Model, as_player, game_of_model, path_of, rules_for, whole_number
from inarow.data.dataset import game_in, part_files, read_games
from inarow.data.minimax_games import play_minimax_games
from inarow.data.reader import import_games
from inarow.data.runs import History, Run, cost_of, dataset_folder
from inarow.game.positions import Floats, to_boards
from inarow.game.rules import Rules, name_of
from inarow.players.base import Player
from inarow.settings.boards import DECIDE_SIZES, check_board_limits
from inarow.settings.params import describe_problem, merged, read_yaml, settings_of
from inarow.settings.schema import NO_PRESET, MinimaxGames, Settings, TrainingSettings
from inarow.support.errors import InputError
from inarow.support.files import scratch_folder
from inarow.support.jobs import run_in_threads, with_progress
from inarow.support.project import bundled
from inarow.support.tables import join_rows, take_rows
from inarow.tracking.store import locate_model
from inarow.training.budget import Report, train_to_budget
from inarow.training.examples import Examples, examples_of
from inarow.training.sources import PlayedGames

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class TrainedRun:
    """A finished training. `history` has a row for each generation, from the untrained 0."""

    def __init__(self, model: Model, history: History) -> None:
        import pandas as pd

        self.model, self.settings, self._summary = model, model.card.settings, str(history)
        totals = {"games", "cpu_seconds", "wall_seconds"}
        rows = {g.number: g.model_dump(include=totals) | g.metrics for g in history.generations}
        self.history: DataFrame = pd.DataFrame(rows.values(), pd.Index(rows, name="generation"))

    def __repr__(self) -> str:
        return f"<Run on {self.model.game}: {self._summary}>"

    def plot(self) -> "Figure":  # noqa: UP037, or `inspect.signature` would fail on it
        """The strength of the checkpoints, and the losses."""
        from matplotlib import pyplot

        from inarow.training.loop import STRENGTH, STRENGTH_OPPONENT

        figure, (strength, losses) = pyplot.subplots(1, 2, figsize=(10, 3.5), layout="constrained")
        title = f"Score against {STRENGTH_OPPONENT}, with no search"
        self.history[STRENGTH].dropna().plot(ax=strength, marker="o", ylim=(0, 1), title=title)
        if not (table := self.history.filter(like="_loss")).empty:  # a table of outcomes has none
            table.plot(ax=losses, title="Losses")
        pyplot.close(figure)  # or a notebook would show it twice
        return figure

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Writes the model as a model folder."""
        return self.model.save(folder)


def train(
    game: str | None = None,
    seed: int = 1,
    *,
    method: str = "self_play",
    preset: str = NO_PRESET,
    minimax_games: Mapping[str, Any] | None = None,
    cpu_seconds: float | None = None,
    mlflow: bool = False,
    **settings: Any,
) -> TrainedRun:
    """Trains as `dvc repro` does in a new project, with any settings of a method changed.

    `teacher` and `opponent` take any player, and `init_from` takes a `Model` too. With
    `cpu_seconds`, the counts are resized so that the run costs that much.
    """
    if not isinstance(mlflow, bool):
        raise InputError(f"mlflow must be True or False, not {mlflow!r}")
    settings = {key: _plain(value) for key, value in settings.items()}
    sides = {key: settings[key] for key in ("teacher", "opponent") if settings.get(key) is not None}
    if isinstance(start := settings.get("init_from"), Model):
        settings["init_from"] = start = str(start.folder)
    if isfunction(build := settings.get("architecture")):
        settings["architecture"] = f"{build.__module__}:{build.__qualname__}"
    game = game_of_model(start) if game is None and isinstance(start, str) else game
    rules = rules_for(game, *sides.values())
    players = {key: as_player(rules, side) for key, side in sides.items()}
    # The model's card names the players, but no name would bring back an object.
    names = {key: _name_of(sides[key], player) for key, player in players.items()}
    seed = whole_number("seed", seed)
    top = {"seeds": [seed], "cpu_seconds": cpu_seconds, "minimax_games": minimax_games or {}}
    checked = _checked(rules, method, preset, settings | names, _plain(top))
    training, stored = checked.methods[method], checked.minimax_games

    with tempfile.TemporaryDirectory(prefix="inarow-") as name:
        run, budget = Run(Path(name), method, seed), checked.cpu_seconds
        if file := training.own_games:
            games = import_games(rules, file, run.project / dataset_folder(file))
            print(games.report, file=sys.stderr)
        elif training.dataset:
            runner = with_progress(run_in_threads, "minimax games")
            played = play_minimax_games(rules, stored, run.project, runner, cpu_seconds=budget)
            stored = stored.model_copy(update={"games": played.games})

        from inarow.training import loop  # late, as TensorFlow takes seconds

        def train_one(counted: TrainingSettings, one: Run, report: Report, **more: Any) -> History:
            if not counted.dataset:
                more["source"] = PlayedGames(rules, counted, seed, locate_model, **players)
            more |= {"find": locate_model, "datasets": run.project}
            return loop.train(rules, counted, one, report=report, **more)

        def track(counted: TrainingSettings) -> AbstractContextManager[Report]:
            return _tracked(checked, run, counted, stored) if mlflow else nullcontext(id)

        if budget:
            cost = cost_of(training.dataset, run.project)
            train_to_budget(training, run, budget, cost, train_one, track)
        else:
            with track(training) as report:
                train_one(training, run, report)
        history = run.history()
        folder = shutil.copytree(run.final_model(), scratch_folder(), dirs_exist_ok=True)
    return TrainedRun(Model(folder), history)


def _tracked(
    settings: Settings, run: Run, training: TrainingSettings, games: MinimaxGames
) -> AbstractContextManager[Any]:
    from inarow.tracking.runs import Tracker
    from inarow.tracking.training import origin_of, tracked_training

    origin = origin_of(training, games, preset=settings.preset, cpu_seconds=settings.cpu_seconds)
    return tracked_training(Tracker(settings.game), run, origin)


def _checked(
    rules: Rules, method: str, preset: str, changes: dict[str, Any], top: dict[str, Any]
) -> Settings:
    """A new project's settings, sized for the board, and then the changes as they are written."""
    shipped = read_yaml(bundled("params.yaml"))
    if method not in list(methods := shipped["methods"]):
        raise InputError(f"method is {method!r}, but must be one of {', '.join(methods)}")
    first = {key: value for key, value in changes.items() if key in DECIDE_SIZES}
    later = {key: value for key, value in changes.items() if key not in first}
    chosen = {"game": name_of(rules), "preset": preset, "methods": {method: first}}
    given = {"methods": {method: later}, **top}
    try:
        base = settings_of(merged(shipped, chosen))
        needed = base.model_dump(include={"game": True, "minimax_games": True, "methods": {method}})
        needed |= {"preset": preset, "evaluation": {"opponents": []}}
        settings = Settings.model_validate(merged(needed, given))
        # The players are made already, within their limits, and some only seem to have names.
        alone = settings.methods[method].model_copy(update={"teacher": None, "opponent": None})
        check_board_limits(settings.model_copy(update={"methods": {method: alone}}))
    except (ValidationError, InputError) as error:
        text = str(error) if isinstance(error, InputError) else describe_problem(error.errors()[0])
        place_in_file = rf"^(params.yaml: )?(methods.{method}(\.|: ))?"
        raise InputError(re.sub(place_in_file, "", text)) from None
    return settings


def _plain(value: Any) -> Any:
    """As YAML would give it, since the settings take no tuple, path or number of NumPy's."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _name_of(given: Any, player: Player) -> str:
    if isinstance(player, Model):
        return f"net:model=sha256-{player.card.sha256},sims={player.sims}"
    if isinstance(given, str):
        return given
    name = getattr(given, "__name__", type(given).__name__)
    return "python:given:" + re.sub(r"\W", "", name)


@dataclass(frozen=True, repr=False, eq=False)
class PositionSet:
    """Positions with what a network should learn in each, for the side to move."""

    rules: Rules
    _examples: Examples

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<{len(self):,} positions of {name_of(self.rules)}>"

    @cached_property
    def boards(self) -> Floats:
        """Shape (n, rows, columns), top row first: 1 for the mover's stones, -1 for the other's."""
        return to_boards(self.rules, self._examples.positions)

    @cached_property
    def policies(self) -> Floats:
        """Shape (n, moves). Each row sums to 1."""
        return self._examples.probabilities()

    @property
    def values(self) -> Floats:
        """Shape (n,), from -1 to 1."""
        return self._examples.values

    def batches(
        self, size: int = 1024, seed: int | None = None
    ) -> Iterator[tuple[Floats, Floats, Floats]]:
        """One pass of boards, policies and values, made as needed. A seed shuffles them."""
        if not whole_number("size", size):
            raise InputError("size must be at least 1")
        order = np.arange(len(self))
        if seed is not None:
            np.random.default_rng(whole_number("seed", seed)).shuffle(order)
        cuts = (order[start : start + size] for start in range(0, len(self), size))
        parts = (PositionSet(self.rules, take_rows(self._examples, rows)) for rows in cuts)
        return ((part.boards, part.policies, part.values) for part in parts)


def load_positions(
    source: str | os.PathLike[str], game: str | None = None, hindsight: float = 1.0
) -> PositionSet:
    """Of a dataset or a file of games: each position in which a player chose its move.

    `hindsight` is the λ of the values: 0 is the mover's own value, and 1 how the game ended.
    """
    if not isinstance(hindsight, Real) or not 0 <= float(hindsight) <= 1:
        raise InputError(f"hindsight must be a number from 0 to 1, not {hindsight!r}")
    path = path_of("source", source)
    if not (files := [path] if path.suffix == ".parquet" else part_files(path)):
        games = import_games(rules_for(game), path, dataset := scratch_folder())
        print(games.report, file=sys.stderr)
        files = part_files(dataset)
    rules = rules_for(game_in(files[0]) if game is None else game)
    shards = (examples_of(rules, read_games(rules, file), hindsight) for file in files)
    return PositionSet(rules, join_rows(shards))
