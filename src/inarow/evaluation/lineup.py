"""The trained models under evaluation, as players."""

from functools import cache, partial
from pathlib import Path

from inarow.data.runs import Run
from inarow.evaluation.arena import Match
from inarow.evaluation.results import Mode
from inarow.game.rules import Rules
from inarow.network.find import FindModel
from inarow.network.model import Model
from inarow.players.base import Player
from inarow.players.factory import make_player
from inarow.players.net import net_player
from inarow.settings.schema import EvaluationSettings

QUICK_GAMES_FACTOR = 5
PAIRS_PER_JOB = 250


class Lineup:
    def __init__(
        self,
        rules: Rules,
        settings: EvaluationSettings,
        runs: dict[str, list[Run]],
        find: FindModel,
    ) -> None:
        """`runs` has each method's runs, one per seed."""
        self.rules, self.settings, self.runs = rules, settings, runs
        self.seeds = [run.seed for run in next(iter(runs.values()))]
        self.model = cache(self._load)
        self.opponent = cache(partial(make_player, rules, find=find))

    def player(self, model: Path, mode: Mode, sims: int | None = None) -> Player:
        sims = 0 if mode == "alone" else sims or self.settings.sims
        return net_player(self.model(model), sims)

    def match(self, a: Player, b: Player, games: int, turn: int) -> Match:
        """Matches of the same `turn` share their openings. Each training seed takes a turn."""
        return Match(
            self.rules, a, b, games, self.settings.opening_plies, self.settings.seed + turn
        )

    def _load(self, folder: Path) -> Model:
        return Model(folder, self.rules)
