"""A sweep: which Optuna study it is, and the training that each of its trials stands for."""

import hashlib
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from optuna.trial import FrozenTrial, Trial
from pydantic import BaseModel, Field

from inarow.data.inputs import collect_inputs, named_code, named_models, programs_of_players
from inarow.data.reader import import_games
from inarow.data.runs import dataset_folder
from inarow.game.rules import rules_of
from inarow.network.model import study_modules
from inarow.settings.memory import check_memory, total_bytes, training_bytes
from inarow.settings.schema import Settings
from inarow.support.code import fingerprint, library_versions
from inarow.support.errors import InputError, redact
from inarow.support.files import key_of
from inarow.sweep.objective import IN_WORDS, Objective
from inarow.sweep.space import BUDGETED, Changes, Setup, Space
from inarow.sweep.store import TrialStore
from inarow.sweep.trial import TrialError, TrialTraining
from inarow.tracking.store import locate_model

SWEEPS = Path("sweeps")
TRIAL_SEED = 0  # the same for all, so that trials differ by their settings alone


class BestTrial(BaseModel):
    trial: int
    loss: float
    changes: Changes


class Findings(BaseModel):
    study: str
    trials: dict[str, int]  # how many ended in each state
    best: BestTrial
    measure: str  # what the loss is
    current: Changes = Field(exclude=True)
    storage: str = Field(exclude=True)

    def __str__(self) -> str:
        best, counts = self.best, "{complete} complete, {pruned} pruned, {fail} failed"
        lines = [
            f"{self.study}: {counts.format(**self.trials)}",
            f"Trial {best.trial} is best, at {best.loss:.2%} {IN_WORDS[self.measure]} in "
            "validation, with",
            *(f"  {key}: {value} (now {self.current[key]})" for key, value in best.changes.items()),
            "`inarow sweep --apply` confirms that at full size, and writes it to params.yaml.",
            f"Browse with `inarow ui`, or `optuna-dashboard '{self.storage}'`.",
        ]
        return "\n".join(lines)


class Sweep:
    def __init__(self, settings: Settings, method: str, project: Path, storage: str | None) -> None:
        self.settings, self.method, self.folder = settings, method, project / SWEEPS
        self.rules, self.space = rules_of(settings.game), Space(settings, method)
        self._setups = self.space.current, *self.space.extremes
        for setup in self._setups:
            check_memory(self.rules, setup.training, setup.minimax_games)
        trainings = [setup.training for setup in self._setups]
        self._inputs = self._read_inputs(
            sorted({name for training in trainings for name in named_models(training)}),
            sorted({training.own_games for training in trainings if training.own_games}),
        )
        code = {TrialTraining.__module__}
        code |= {name for one in trainings for name in (*named_code(one), *study_modules(one))}
        players = [name for one in trainings for name in (one.teacher, one.opponent)]
        programs = programs_of_players([*players, settings.sweep.opponent])
        # All that a trial's score depends on. When any of it changes, the study is another one.
        unswept = self.space.current.changed(self.space.current.lasting(1)).values()
        self._about: dict[str, Any] = {
            "settings": {k: v for k, v in unswept.items() if k not in self.space.options},
            "sweep": settings.sweep.model_dump(exclude={"method", "confirm_seeds", "space"}),
            "space": settings.sweep.model_dump()["space"],
            "exam": settings.exam.model_dump(),
            "evaluation": settings.evaluation.model_dump(
                include={"games", "opening_plies", "seed"}
            ),
            "inputs": hashlib.sha256(b"".join(self._inputs.values())).hexdigest(),
            "code": {name: fingerprint(name) for name in sorted(code)} | programs,
            "libraries": library_versions(code),
        }
        self.prefix = f"{settings.game}-{method}-"
        self.name = self.prefix + key_of(self._about)
        self.store = TrialStore(self.folder, storage, self.name, self._about)

    def params(self) -> dict[str, Any]:
        """What the study holds fixed, and what it searches, as one flat table."""
        sections = ("sweep", "space", "exam", "evaluation")
        named = {f"{s}.{key}": value for s in sections for key, value in self._about[s].items()}
        fixed = {k: v for k, v in self._about["settings"].items() if k not in BUDGETED}
        return {"method": self.method, "preset": self.settings.preset} | fixed | named

    def worker_bytes(self, at_full_size: bool) -> int:
        """What the largest trial takes, with each setting at its most costly."""
        given = self.settings.sweep
        scale, budget = (1, None) if at_full_size else (given.scale, given.cpu_seconds)
        setups = (setup.scaled(scale) for setup in self._setups)
        needs = [training_bytes(self.rules, s.training, s.minimax_games, budget) for s in setups]
        return total_bytes({key: max(need[key] for need in needs) for key in needs[0]})

    def changes(self, trial: Trial | FrozenTrial) -> Changes:
        return self.space.changes(trial.params)

    def best(self) -> FrozenTrial:
        if not (complete := self.store.complete()):
            reasons = {trial.user_attrs["reason"] for trial in self.store.finished()}
            why = "; ".join(sorted(reasons)) or "run `inarow sweep` first"
            raise InputError(f"the study {self.name} has no complete trial: {why}")
        return complete[0]

    def findings(self, measure: str) -> Findings:
        best, states = self.best(), [trial.state.name.lower() for trial in self.store.finished()]
        return Findings(
            study=self.name,
            trials={state: states.count(state) for state in ("complete", "pruned", "fail")},
            best=BestTrial(trial=best.number, loss=best.values[0], changes=self.changes(best)),
            measure=measure,
            current=self.space.current.values(),
            storage=redact(self.store.url),
        )

    def suggest(self, trial: Trial, validation: Objective) -> TrialTraining:
        """Has Optuna pick the trial's settings."""
        self.space.suggest(trial)
        try:
            setup = self.space.current.changed(self.changes(trial))
            check_memory(self.rules, setup.training, setup.minimax_games)
        except InputError as error:  # settings that are sound alone, but not together
            raise TrialError(error) from error
        given = self.settings.sweep
        training = self.training(
            setup.scaled(given.scale), TRIAL_SEED, validation, given.cpu_seconds
        )
        return replace(training, rivals=[one.intermediate_values for one in self.store.complete()])

    def training(
        self, setup: Setup, seed: int, objective: Objective, budget: float | None
    ) -> TrialTraining:
        return TrialTraining(self.rules, setup, seed, objective, self._inputs, budget)

    def _read_inputs(self, models: list[str], datasets: list[str]) -> dict[Path, bytes]:
        """Once, so that every trial gets the same, on whichever machine it runs."""
        with TemporaryDirectory() as name:
            folder = Path(name)
            collect_inputs(self.rules, models, None, locate_model, folder, folder)
            for dataset in datasets:
                import_games(self.rules, dataset, folder / dataset_folder(dataset))
            files = sorted(file for file in folder.rglob("*") if file.is_file())
            return {file.relative_to(folder): file.read_bytes() for file in files}
