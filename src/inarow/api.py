"""The Python API: what the commands `match`, `analyze` and `exam` do. See docs/playing.md."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from inarow.evaluation.arena import Match, MatchResult, match_result
from inarow.evaluation.exam import SPLITS, ExamResult, exam_result, split_file
from inarow.evaluation.exam_files import read_exam
from inarow.game.notation import format_moves, move_names, parse_moves, position_after
from inarow.game.positions import Floats, Positions
from inarow.game.rules import Rules, name_of, rules_of
from inarow.players.base import Choices, Player, choice_jobs
from inarow.players.classic import PerfectPlayer
from inarow.players.factory import make_player
from inarow.search.solver import has_solver
from inarow.support.errors import InputError
from inarow.support.jobs import Job, run_in_threads, with_progress, worker_count
from inarow.support.tables import join_rows
from inarow.tracking.store import locate_model

DEFAULT_GAME = "connect4"


class Analysis(BaseModel):
    moves: str
    best: int | str  # a column, counted from 1, or without gravity a cell such as h8
    scores: list[float | int | None]  # for each move, on the player's own scale; None if illegal


def match(
    a: str | Player,
    b: str | Player,
    games: int = 100,
    seed: int = 0,
    opening_plies: int = 4,
    game: str = DEFAULT_GAME,
) -> MatchResult:
    """Plays `games` games over random openings, each twice with colours swapped."""
    rules = rules_of(game)
    pairing = Match(rules, _player(rules, a), _player(rules, b), games, opening_plies, _seed(seed))
    return match_result(_run("match", pairing.jobs("match", _job_size(games // 2, 1))))


def analyze(
    positions: str | Sequence[str] = "",
    player: str | Player = "net",
    seed: int = 0,
    game: str = DEFAULT_GAME,
) -> list[Analysis]:
    """Rates every move in one position or several, each given as the moves so far."""
    rules = rules_of(game)
    texts = [positions] if isinstance(positions, str) else positions
    if len(texts) == 0:
        return []
    lines = [parse_moves(rules, text) for text in texts]
    batch = np.array([position_after(rules, moves) for moves in lines])
    choices = _choose("analyze", _player(rules, player), batch, seed)
    return [
        Analysis(moves=format_moves(rules, moves), best=move_names(rules)[best], scores=scores)
        for moves, best, scores in zip(lines, choices.moves, _plain(choices.scores), strict=True)
    ]


def exam(
    player: str | Player = "net",
    files: Sequence[str | Path] = (),
    seed: int = 0,
    game: str = DEFAULT_GAME,
) -> ExamResult:
    """Counts mistakes against perfect play, in the files or else the project's test split."""
    rules = rules_of(game)
    if not files and not has_solver(rules):
        raise InputError(f"{name_of(rules)} is too large to solve, so it has no exam of its own")
    if not files and not split_file(SPLITS[-1]).exists():
        raise InputError("there is no exam here yet: run `dvc repro exam`, or name files")
    candidate = _player(rules, player)
    paper = join_rows(read_exam(rules, Path(file)) for file in files or [split_file(SPLITS[-1])])
    if (unsolved := np.isnan(paper.outcomes).all(axis=1)).any():
        solver = PerfectPlayer(rules, exact=False)
        paper.outcomes[unsolved] = _choose("solve", solver, paper.positions[unsolved], 0).scores
    return exam_result(paper, _choose("exam", candidate, paper.positions, seed))


def _player(rules: Rules, player: str | Player) -> Player:
    return make_player(rules, player, locate_model) if isinstance(player, str) else player


def _seed(seed: int) -> int:
    if seed < 0:
        raise InputError(f"the seed must not be negative, but is {seed}")
    return seed


def _choose(title: str, player: Player, positions: Positions, seed: int) -> Choices:
    size = _job_size(len(positions), 2)  # positions differ more in cost than games do
    return _run(title, choice_jobs(title, player, positions, _seed(seed), size))


def _job_size(items: int, jobs_per_core: int) -> int:
    """Large enough to batch well, and small enough to keep every core busy to the end."""
    return min(256, max(1, -(-items // (jobs_per_core * worker_count()))))


def _run(title: str, jobs: list[Job]) -> Any:
    return join_rows(with_progress(run_in_threads, title)(jobs))


def _plain(scores: Floats) -> list[list[Any]]:
    """As JSON should show them: whole numbers with no point, and null for NaN."""
    plain, is_whole = scores.astype(np.float64).round(5).astype(object), scores == np.rint(scores)
    plain[is_whole], plain[np.isnan(scores)] = scores[is_whole].astype(np.int64), None
    return plain.tolist()
