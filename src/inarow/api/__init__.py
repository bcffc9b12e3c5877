"""The Python API (docs/python.md). Here is what the commands `match`, `analyze` and `exam` do."""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from pydantic import BaseModel

from inarow.api.players import AnyPlayer, as_player, one_or_many, path_of, rules_for, whole_number
from inarow.data.reader import read
from inarow.evaluation.arena import Match, MatchResult
from inarow.evaluation.exam import SPLITS, Exam, ExamResult, read_exam, split_file
from inarow.evaluation.scoring import ask_player, score_exam, score_match
from inarow.game.board import Board
from inarow.game.notation import format_moves, move_names, parse_moves, position_after
from inarow.game.positions import Floats
from inarow.game.rules import Rules, name_of
from inarow.players.base import Choices
from inarow.support.errors import InputError
from inarow.support.jobs import Runner, progress_bar, run_in_threads, with_progress
from inarow.support.project import project_root
from inarow.support.tables import join_rows


class Analysis(BaseModel):
    moves: str
    best: int | str  # a column, counted from 1, or without gravity a cell such as h8
    scores: list[float | int | None]  # for each move, on the player's own scale; None if illegal


def match(
    a: AnyPlayer,
    b: AnyPlayer,
    games: int = 100,
    seed: int = 0,
    opening_plies: int = 4,
    game: str | None = None,
) -> MatchResult:
    """Plays `games` games over random openings, each twice with colours swapped."""
    rules, seed = rules_for(game, a, b), whole_number("seed", seed)
    games, plies = whole_number("games", games), whole_number("opening_plies", opening_plies)
    pairing = Match(rules, as_player(rules, a), as_player(rules, b), games, plies, seed)
    return score_match(pairing, _runner("match"))


def analyze(
    positions: str | Board | Iterable[str | Board] = "",
    player: AnyPlayer = "net",
    seed: int = 0,
    game: str | None = None,
) -> list[Analysis]:
    """Rates every move in one position or several, each a `Board` or the moves so far."""
    given, seed = one_or_many("positions", positions, str, Board), whole_number("seed", seed)
    rules = rules_for(game, *(one for one in given if isinstance(one, Board)), player)
    judge = as_player(rules, player)
    if not given:
        return []
    lines = [one.actions if isinstance(one, Board) else parse_moves(rules, one) for one in given]
    batch = np.array([position_after(rules, moves) for moves in lines])
    choices = ask_player(rules, judge, batch, seed, _runner("analyze"))
    return _analyses(rules, [format_moves(rules, moves) for moves in lines], choices)


def analyze_file(
    file: str | os.PathLike[str],
    player: AnyPlayer = "net",
    seed: int = 0,
    game: str | None = None,
    read_as: str = "",
) -> Iterator[Analysis]:
    """Checks a file or a folder of positions, and then rates them a batch at a time."""
    rules, seed = rules_for(game, player), whole_number("seed", seed)
    batches, report = read(rules, path_of("file", file), "positions", read_as)
    judge = as_player(rules, player)
    _tell(report)
    with progress_bar("analyze", len(batches), "batches") as bar:
        for number, batch in enumerate(batches):
            choices = ask_player(rules, judge, batch.positions(), seed + number)
            yield from _analyses(rules, batch.texts(), choices)
            bar.update()


def exam(
    player: AnyPlayer = "net",
    files: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None = None,
    seed: int = 0,
    game: str | None = None,
    read_as: str = "",
) -> ExamResult:
    """Counts mistakes against perfect play, in the files or else the project's test split."""
    rules, seed = rules_for(game, player), whole_number("seed", seed)
    given = one_or_many("files", () if files is None else files, str, os.PathLike)
    candidate = as_player(rules, player)
    papers = [read_exam(rules, path_of("files", file), read_as, _tell) for file in given]
    paper = join_rows(papers) if papers else _test_split(rules)
    return score_exam(rules, candidate, paper, seed, _runner("exam"))


def _test_split(rules: Rules) -> Exam:
    """The project's. Outside a project it takes seconds to make the one that a new project has."""
    from inarow.evaluation.exam_making import exam_note, has_exam, make_exam

    if not has_exam(rules):
        raise InputError(f"{name_of(rules)} is too large to solve, so it has no exam of its own")
    if note := exam_note(rules):
        _tell(note)
    if (file := project_root() / split_file(SPLITS[-1])).exists():
        return read_exam(rules, file)
    if (project_root() / "dvc.yaml").exists():
        raise InputError("there is no exam here yet: run `dvc repro exam`, or name files")
    from inarow.settings.schema import ExamSettings

    default = ExamSettings()
    return make_exam(rules, SPLITS[-1], default.positions, default.seed, _runner("test positions"))


def _analyses(rules: Rules, texts: list[str], choices: Choices) -> list[Analysis]:
    names, rows = move_names(rules), zip(texts, choices.moves, _plain(choices.scores), strict=True)
    return [Analysis(moves=moves, best=names[best], scores=scores) for moves, best, scores in rows]


def _tell(report: str) -> None:
    print(report, file=sys.stderr)


def _runner(title: str) -> Runner:
    return with_progress(run_in_threads, title)


def _plain(scores: Floats) -> list[list[Any]]:
    """As JSON should show them: whole numbers with no point, and null for NaN."""
    plain, is_whole = scores.astype(np.float64).round(5).astype(object), scores == np.rint(scores)
    plain[is_whole], plain[np.isnan(scores)] = scores[is_whole].astype(np.int64), None
    return plain.tolist()
