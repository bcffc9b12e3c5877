"""The search space, and the settings that a point in it stands for."""

import json
from dataclasses import dataclass
from typing import Any

from optuna import Trial
from pydantic import ValidationError

from inarow.settings.params import did_you_mean, inheriting
from inarow.settings.schema import (
    LEAST_GAMES,
    MinimaxGames,
    Range,
    Settings,
    TrainingSettings,
)
from inarow.support.errors import InputError

MINIMAX = "minimax_games."
BUDGETED = ("generations", f"{MINIMAX}games")

Changes = dict[str, Any]


@dataclass(frozen=True)
class Setup:
    """All the settings that one method trains by."""

    training: TrainingSettings
    minimax_games: MinimaxGames

    @property
    def imitates_minimax(self) -> bool:
        return bool(self.training.dataset) and not self.training.own_games

    def values(self) -> Changes:
        return self.training.in_use(self.minimax_games)

    def changed(self, changes: Changes) -> Setup:
        stored = {k.removeprefix(MINIMAX): v for k, v in changes.items() if k.startswith(MINIMAX)}
        own = {key: value for key, value in changes.items() if not key.startswith(MINIMAX)}
        try:
            return Setup(
                TrainingSettings(**inheriting(self.training.model_dump(), own)),
                MinimaxGames(**self.minimax_games.model_dump() | stored),
            )
        except ValidationError as error:
            raise InputError(f"{changes}: {error.errors()[0]['msg'].lower()}") from error

    def lasting(self, generations: int) -> Changes:
        """The changes that give it that many generations, each as large as now."""
        games = self.minimax_games.games * generations // self.training.generations
        stored = {f"{MINIMAX}games": max(LEAST_GAMES, games)} if self.imitates_minimax else {}
        return {"generations": generations, **stored}

    def scaled(self, scale: float) -> Setup:
        values = self.values()
        least = {"games": LEAST_GAMES, f"{MINIMAX}games": LEAST_GAMES, "steps": 1}
        return self.changed(
            {key: max(least[key], round(scale * values[key])) for key in least if key in values}
        )


def setup_of(settings: Settings, method: str) -> Setup:
    training = settings.methods[method].model_copy(update={"minimax_games": None})
    return Setup(training, settings.minimax_games_of(method))


class Space:
    """Leaves out the settings that the method does not use, so one space serves all methods."""

    def __init__(self, settings: Settings, method: str) -> None:
        if method not in settings.methods:
            raise InputError(f"no method is called {method!r}: try {', '.join(settings.methods)}")
        self.current = setup_of(settings, method)
        for key in settings.sweep.space:
            _check_key(key)
        self.options = {k: v for k, v in settings.sweep.space.items() if k in self.current.values()}
        if not self.options:
            raise InputError(f"params.yaml: sweep.space names no setting that {method} uses")
        try:
            self.extremes = [
                self.current.changed({key: value})
                for key in self.options
                for value in self._extremes(key)
            ]
        except InputError as error:
            raise InputError(f"params.yaml: sweep.space: {error}") from error

    def changes(self, params: dict[str, Any]) -> Changes:
        """From Optuna's values. Rounded here, so that what is applied is what was tried."""
        return {key: self._value(key, params[key]) for key in self.options}

    def suggest(self, trial: Trial) -> None:
        for key, option in self.options.items():
            if isinstance(option, list):
                trial.suggest_categorical(key, list(map(_storable, option)))
            elif self._kind(key) is int:
                trial.suggest_int(key, int(option.low), int(option.high), log=option.log)
            else:
                trial.suggest_float(key, option.low, option.high, log=option.log)

    def _kind(self, key: str) -> type:
        return type(self.current.values()[key])

    def _extremes(self, key: str) -> list[Any]:
        option, kind = self.options[key], self._kind(key)
        if not isinstance(option, Range):
            return option
        if kind is float or (kind is int and option.low.is_integer() and option.high.is_integer()):
            return [kind(option.low), kind(option.high)]
        raise InputError(f"{key} takes {'whole numbers' if kind is int else 'a list of choices'}")

    def _value(self, key: str, stored: Any) -> Any:
        option = self.options[key]
        if isinstance(option, list):
            return next(choice for choice in option if _storable(choice) == stored)
        if isinstance(stored, float):
            return min(max(float(f"{stored:.3g}"), option.low), option.high)
        return stored


def _storable(choice: Any) -> Any:
    return json.dumps(choice) if isinstance(choice, list | dict) else choice


def _check_key(key: str) -> None:
    known = [
        *TrainingSettings.model_fields,
        *(MINIMAX + name for name in MinimaxGames.model_fields),
    ]
    if key in BUDGETED:
        raise InputError(
            f"params.yaml: sweep.space: {key} follows from the CPU time, which is the same for all "
            "trials: search `games` and `steps` instead"
        )
    if key not in known:
        hint = did_you_mean(key, known)
        raise InputError(f"params.yaml: sweep.space: {key} is not a setting of a method{hint}")
