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
from inarow.game.positions import symmetric_keys
from inarow.game.rules import Rules, rules_of
from inarow.network.model import FindModel
from inarow.players.base import Player
from inarow.players.factory import make_player
from inarow.settings.schema import Settings
from inarow.support.code import fingerprint
from inarow.support.files import cache_folder, drafting
from inarow.support.jobs import Runner, run_in_turn

OWN_SEEDS = 2**33  # apart by this, no seed of a sweep is one that `exam` or `evaluate` can have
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
        return self.exam.mistakes(choices)[0].astype(np.float64)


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
IN_WORDS = {ExamObjective.measure: "mistakes", MatchObjective.measure: "points lost"}


def objective_of(
    settings: Settings, find: FindModel, runner: Runner, confirming: bool = False
) -> Objective:
    """The search and the confirmation each have their own positions, and never the test split."""
    rules, sims = rules_of(settings.game), settings.sweep.sims
    if not has_exam(rules):
        opponent, given = make_player(rules, settings.sweep.opponent, find), settings.evaluation
        seed = given.seed + OWN_SEEDS * (1 + confirming)
        return MatchObjective(rules, sims, opponent, given.games, given.opening_plies, seed)
    searched = _validation(settings, settings.exam.seed, runner)
    if not confirming:
        return ExamObjective(rules, sims, searched)
    drawn = _validation(settings, settings.exam.seed + OWN_SEEDS, runner)
    is_new = ~np.isin(*(symmetric_keys(rules, exam.positions) for exam in (drawn, searched)))
    # On a tiny board the search has had most positions that there are, and so no lucky sample.
    return ExamObjective(rules, sims, drawn.take(is_new) if is_new.mean() > 0.5 else drawn)


def _validation(settings: Settings, seed: int, runner: Runner) -> Exam:
    """Made here, since the exam stage's output may be missing or out of date."""
    rules, size, split = rules_of(settings.game), settings.exam.positions, SPLITS[0]
    code = fingerprint(make_exam.__module__)
    file = cache_folder("exam", settings.game, size, seed, code) / f"{split}.jsonl"
    with FileLock(f"{file}.lock"):
        if not file.exists():
            with drafting(file) as draft:
                write_exam(make_exam(rules, split, size, seed, runner), draft)
    return read_exam(rules, file)
