"""What a sweep minimises: mistakes in the exam, or points lost in a match where there is none."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from inarow.evaluation.arena import Match, checked_choices
from inarow.evaluation.exam import SPLITS, Exam, read_exam, write_exam
from inarow.evaluation.exam_making import has_exam, make_exam
from inarow.evaluation.scoring import model_player, play_matches
from inarow.game.rules import Rules, rules_of
from inarow.network.model import FindModel
from inarow.players.base import Player
from inarow.players.factory import make_player
from inarow.settings.schema import Settings
from inarow.support.code import fingerprint
from inarow.support.files import cache_folder, drafting
from inarow.support.jobs import Runner, run_in_turn

Losses = NDArray[np.float64]  # from 0 to 1, for each position or each pair of games


@dataclass(frozen=True)
class ExamObjective:
    rules: Rules
    sims: int
    exam: Exam
    measure = "mistake_rate"

    def losses(self, model: Path) -> Losses:
        player, positions = model_player(self.rules, model, self.sims), self.exam.positions
        choices = checked_choices(self.rules, player, positions, np.arange(len(positions)))
        return (self.exam.losses(choices) > 0).astype(np.float64)


@dataclass(frozen=True)
class MatchObjective:
    rules: Rules
    sims: int
    opponent: Player
    games: int
    opening_plies: int
    seed: int
    measure = "points_lost"

    def losses(self, model: Path) -> Losses:
        player = model_player(self.rules, model, self.sims)
        match = Match(self.rules, player, self.opponent, self.games, self.opening_plies, self.seed)
        return 1 - play_matches({"score": [match]}, run_in_turn, self.games)["score"][0].scores()


Objective = ExamObjective | MatchObjective


def objective_of(settings: Settings, split: str, find: FindModel, runner: Runner) -> Objective:
    rules, sims = rules_of(settings.game), settings.sweep.sims
    if not has_exam(rules):
        opponent, given = make_player(rules, settings.sweep.opponent, find), settings.evaluation
        seed = given.seed + SPLITS.index(split)
        return MatchObjective(rules, sims, opponent, given.games, given.opening_plies, seed)
    # The same positions as the exam stage's, whose output may be missing or out of date.
    code = fingerprint(make_exam.__module__)
    file = cache_folder("exam", settings.game, settings.exam.model_dump(), code) / f"{split}.jsonl"
    with FileLock(f"{file}.lock"):
        if not file.exists():
            exam = make_exam(rules, split, settings.exam.positions, settings.exam.seed, runner)
            with drafting(file) as draft:
                write_exam(exam, draft)
    return ExamObjective(rules, sims, read_exam(rules, file))
