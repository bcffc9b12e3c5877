"""Solved positions, and how often a player throws away an outcome in them."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from inarow.data.file_formats import EXAM_FORMAT
from inarow.data.reader import Batch, contradiction, read, stated_scores
from inarow.evaluation.statistics import Interval, across_seeds, wilson_interval, within_unit
from inarow.game.notation import move_names
from inarow.game.positions import Positions, legal_moves
from inarow.game.rules import Rules
from inarow.players.base import Choices
from inarow.players.classic import PerfectPlayer
from inarow.support.jobs import Job, run_in_threads, with_progress
from inarow.support.tables import join_rows, take_rows

FOLDER = Path("data/exam")
SPLITS = ("validation", "test")
POSITIONS_PER_JOB = 1000
KAGGLE_FULL = -99


def split_file(split: str) -> Path:
    return FOLDER / f"{split}.jsonl"


class Exam(NamedTuple):
    groups: NDArray[np.str_]  # (n,) a phase of the game, or a file
    moves: NDArray[np.str_]  # (n,) how the position came about, where that is known
    positions: Positions
    outcomes: NDArray[np.float32]  # (n, moves) of perfect play after each: 1, 0, -1, or NaN

    def take(self, rows: slice | NDArray) -> Exam:
        return take_rows(self, rows)

    def best(self) -> NDArray[np.float32]:
        return np.nanmax(self.outcomes, axis=1)

    def losses(self, choices: Choices) -> NDArray[np.float32]:
        """0 for a move as good as the best, 1 for a step worse, and 2 from a win to a loss."""
        return self.best() - self.outcomes[np.arange(len(self.positions)), choices.moves]

    def mistakes(self, *by_seed: Choices) -> NDArray[np.bool_]:
        """Shape (seeds, positions)."""
        return np.array([self.losses(choices) > 0 for choices in by_seed])


class Grade(BaseModel):
    positions: int
    mistakes: int
    mistake_rate: float
    interval: Interval


class ExamResult(Grade):
    groups: dict[str, Grade]


def grade(wrong: NDArray[np.bool_]) -> Grade:
    """`wrong` has shape (seeds, positions). More seeds do not make the positions more."""
    rate, size = float(wrong.mean()), wrong.shape[1]
    interval = within_unit(across_seeds(wilson_interval(rate, size), wrong.mean(axis=1).tolist()))
    return Grade(positions=size, mistakes=round(rate * size), mistake_rate=rate, interval=interval)


def exam_result(exam: Exam, *by_seed: Choices) -> ExamResult:
    wrong = exam.mistakes(*by_seed)
    names = dict.fromkeys(exam.groups.tolist())
    groups = {name: grade(wrong[:, exam.groups == name]) for name in names}
    return ExamResult(**grade(wrong).model_dump(), groups=groups)


def write_exam(exam: Exam, file: Path, **labels: str) -> None:
    """Every line gets the labels."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w") as out:
        for group, moves, outcomes in zip(exam.groups, exam.moves, exam.outcomes, strict=True):
            scores = [None if np.isnan(outcome) else int(outcome) for outcome in outcomes]
            record = {
                "format": EXAM_FORMAT,
                **labels,
                "set": group,
                "moves": moves,
                "scores": scores,
            }
            print(json.dumps(record), file=out)


def read_exam(
    rules: Rules, file: str | Path, read_as: str = "", tell: Callable[[str], object] = str
) -> Exam:
    """Solves the positions that have no score for each move. `tell` gets what was read."""
    reading = read(rules, file, "exam", read_as)
    exam = join_rows(_exam_of(rules, batch) for batch in reading.batches)
    tell(reading.report)
    return exam


def _exam_of(rules: Rules, batch: Batch) -> Exam:
    positions, entries = batch.positions(), batch.details or [None] * len(batch.places)
    outcomes = np.full((len(positions), rules.moves), np.nan, np.float32)
    for row, legal in enumerate(legal_moves(rules, positions).tolist()):
        if (entry := entries[row]) and entry.keys() & {"scores", "movescore"}:
            outcomes[row] = _move_scores(batch, row, entry, legal)
    if (unsolved := np.isnan(outcomes).all(axis=1)).any():
        solver = PerfectPlayer(rules, exact=False)
        parts = np.array_split(positions[unsolved], -(-unsolved.sum() // 64))
        jobs = [Job("solve", partial(solver.scores, part)) for part in parts]
        outcomes[unsolved] = np.concatenate(list(with_progress(run_in_threads, "solve")(jobs)))
    groups = [str((entry or {}).get("set") or batch.source.file.name) for entry in entries]
    exam = Exam(np.array(groups), np.array(batch.texts()), positions, np.sign(outcomes))
    if batch.stated:
        for row in np.flatnonzero(np.abs(np.sign(stated_scores(batch)) - exam.best()) > 0).tolist():
            raise contradiction(batch, row, ["a draw", "a win", "a loss"][int(exam.best()[row])])
    return exam


def _move_scores(batch: Batch, row: int, entry: dict[str, Any], legal: list[bool]) -> list[float]:
    key, full = ("scores", None) if "scores" in entry else ("move score", KAGGLE_FULL)
    rules, scores = batch.source.rules, entry[key.replace(" ", "")]
    if not isinstance(scores, list) or len(scores) != rules.moves:
        raise batch.error(row, f"`{key}` must list {rules.moves} numbers")
    for name, is_open, score in zip(move_names(rules), legal, scores, strict=True):
        is_score = isinstance(score, int | float) and score != full and abs(score) < 1e30
        if not (is_score if is_open else score == full):
            place = f"{'column' if rules.gravity else 'cell'} {name}"
            state = "open" if is_open else "full"
            raise batch.error(row, f"{place} is {state}, but has {json.dumps(score)} in `{key}`")
    return [np.nan if score == full else score for score in scores]
