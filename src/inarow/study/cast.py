"""A study's trainings on disk, and the players that they become."""

from functools import partial
from pathlib import Path

from inarow.data.inputs import named_code, named_models
from inarow.data.runs import Run
from inarow.game.rules import Rules, rules_of
from inarow.network.model import FindModel, Model
from inarow.players.base import Player
from inarow.players.factory import make_player
from inarow.players.registry import parse_player
from inarow.settings.schema import TrainingSettings
from inarow.study.settings import AGAINST, Study
from inarow.support.code import fingerprint
from inarow.support.errors import InputError
from inarow.support.files import key_of

UNTRAINED = "untrained"


class Cast:
    def __init__(self, study: Study, folder: Path, find: FindModel) -> None:
        """A training is found again for as long as its settings, inputs and code stay the same."""
        self.study, self.rules, self.find = study, rules_of(study.game), find
        self.runs = {
            method: [Run(folder / self._key(settings), method, seed) for seed in study.seeds]
            for method, settings in study.methods.items()
        }
        self._check_players()

    def player(self, name: str, turn: int) -> Player:
        """`turn` counts the training seeds."""
        return make_player(self.rules, name, partial(self._find, turn))

    def _key(self, settings: TrainingSettings) -> str:
        folders = (self.find(self.rules, name) for name in named_models(settings))
        models = [Model(folder, self.rules).card.sha256 for folder in folders]
        code = fingerprint("inarow.training.recording"), named_code(settings)
        return key_of(self.study.game, settings.model_dump(), models, code)

    def _find(self, turn: int, rules: Rules, source: str) -> Path:
        if not self._is_ours(source):
            return self.find(rules, source)
        method, _, untrained = source.partition("/")
        run = self.runs[method][turn]
        return run.untrained_model if untrained else run.final_model()

    def _is_ours(self, source: str) -> bool:
        return source.removesuffix(f"/{UNTRAINED}") in self.runs

    def _check_players(self) -> None:
        """Now, and not after the training."""
        pairings = [text for f in self.study.figures for text in (f.as_published, f.best) if text]
        names = [name for text in pairings for name in text.split(AGAINST)]
        for name in dict.fromkeys(names + [race.opponent for race in self.study.races]):
            if not self._is_ours(parse_player(name).options.get("model", "")):
                try:
                    self.player(name, 0)
                except InputError as error:
                    raise InputError(f"{self.study.name}: player {name}: {error}") from error
