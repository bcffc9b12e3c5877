"""A sweep: which study it is, and the training that each of its trials stands for."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from optuna.trial import FrozenTrial, Trial

from inarow.data.inputs import named_code, named_models, own_games_hash
from inarow.game.rules import name_of, rules_of
from inarow.network.model import CARD, read_card
from inarow.settings.schema import Settings, TrainingSettings
from inarow.support.code import fingerprint
from inarow.support.errors import InputError
from inarow.support.files import key_of
from inarow.sweep.attempt import Attempt
from inarow.sweep.ledger import Ledger
from inarow.sweep.objective import Objective
from inarow.sweep.space import Changes, Setup, Space
from inarow.tracking.store import locate_model

SWEEPS = Path("sweeps")
TRIAL_SEED = 0  # the same for all, so that trials differ by their settings alone


class Sweep:
    def __init__(self, settings: Settings, method: str, project: Path, storage: str | None) -> None:
        self.settings, self.method, self.folder = settings, method, project / SWEEPS
        self.rules, self.space = rules_of(settings.game), Space(settings, method)
        setups = [self.space.current, *self.space.extremes]
        names = {name for setup in setups for name in named_models(setup.training)}
        self._models = {name: locate_model(self.rules, name) for name in names}
        # All that a trial's score depends on. When any of it changes, the study is another one.
        unswept = self.space.current.changed(self.space.current.lasting(1)).values()
        self._about: dict[str, Any] = {
            "settings": {k: v for k, v in unswept.items() if k not in self.space.options},
            "sweep": settings.sweep.model_dump(exclude={"method", "confirm_seeds", "space"}),
            "space": settings.sweep.model_dump()["space"],
            "exam": settings.exam.model_dump(),
            "matches": settings.evaluation.model_dump(include={"games", "opening_plies", "seed"}),
            "models": sorted(read_card(folder).sha256 for folder in self._models.values()),
            "inputs": {k: v for setup in setups for k, v in _inputs(setup.training).items()},
            "scale_to_board": settings.scale_to_board,
            "code": fingerprint(Attempt.__module__),
        }
        self.prefix = f"{name_of(self.rules)}-{method}-"
        self.name = self.prefix + key_of(self._about)
        self.ledger = Ledger(self.folder, storage, self.name, self._about)

    def params(self) -> dict[str, Any]:
        """What the study holds fixed, and what it searches, as one flat table."""
        sections = ("settings", "sweep", "space")
        return {f"{s}.{key}": value for s in sections for key, value in self._about[s].items()}

    def changes(self, trial: Trial | FrozenTrial) -> Changes:
        return self.space.changes(trial.params)

    def best(self) -> FrozenTrial:
        if not (complete := self.ledger.complete()):
            reasons = {trial.user_attrs["reason"] for trial in self.ledger.finished()}
            why = "; ".join(sorted(reasons)) or "run `inarow sweep` first"
            raise InputError(f"the study {self.name} has no complete trial: {why}")
        return complete[0]

    def on_board(self, setup: Setup) -> Setup:
        """As `dvc repro` would train it."""
        sections = {"methods": {self.method: setup.training}, "minimax_games": setup.minimax_games}
        settings = self.settings.model_copy(update=sections)
        return Setup(settings.methods[self.method], settings.minimax_games)

    def trial_attempt(self, trial: Trial, validation: Objective) -> Attempt:
        given = self.settings.sweep
        setup = self.on_board(self.space.current.changed(self.changes(trial))).scaled(given.scale)
        attempt = self.attempt(setup, TRIAL_SEED, validation, given.cpu_seconds)
        return replace(attempt, rivals=self.ledger.curves())

    def attempt(self, setup: Setup, seed: int, score: Objective, budget: float | None) -> Attempt:
        folders = {name: self._models[name] for name in named_models(setup.training)}
        models = {
            name: {file: (folder / file).read_bytes() for file in (CARD, *read_card(folder).files)}
            for name, folder in folders.items()
        }
        games = Path(setup.training.own_games).read_bytes() if setup.training.own_games else b""
        return Attempt(self.rules, setup, seed, score, models, games, budget)


def _inputs(training: TrainingSettings) -> dict[str, str]:
    games = {training.own_games: own_games_hash(training.own_games)} if training.own_games else {}
    return games | named_code(training)
