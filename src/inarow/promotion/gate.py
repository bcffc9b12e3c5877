"""The decision itself. Nothing here writes a file."""

import hashlib
from pathlib import Path

import numpy as np

from inarow.evaluation.arena import Match, Pairs
from inarow.evaluation.statistics import elo_of
from inarow.game.rules import Rules, name_of
from inarow.network.model import Model, read_card
from inarow.players.net import net_player
from inarow.promotion import floors
from inarow.promotion.candidate import Candidate
from inarow.promotion.evidence import EVIDENCE, Contest, Evidence, Line, read_evidence
from inarow.promotion.sequential import sequential_test
from inarow.settings.schema import PromotionSettings
from inarow.support.errors import InputError
from inarow.support.jobs import Runner, progress_bar, run_in_threads, worker_count
from inarow.support.tables import join_rows

PAIRS_PER_JOB = 100
REASONS = {
    "stronger": "it is stronger than the champion",
    "not stronger": "it is not clearly stronger than the champion",
    "undecided": "the games ran out before it proved stronger, and a tie keeps the champion",
}


def judge(
    rules: Rules,
    folder: Path,
    champion_folder: Path | None,
    settings: PromotionSettings,
    runner: Runner = run_in_threads,
) -> Evidence:
    """Whether the model in `folder` should replace the champion, if there is one."""
    candidate = Candidate(folder, rules)
    champion, line = standing(champion_folder) if champion_folder else (None, {})
    evidence = Evidence(
        game=name_of(rules),
        passed=False,
        reason="it is the champion already",
        candidate=candidate.card.sha256,
        champion=champion,
        games_sha256=candidate.card.games_sha256,
        settings=settings.model_dump(),
        line=line,
    )
    if evidence.candidate == champion:
        return evidence

    _measure_floors(evidence, candidate, settings, runner)
    if missed := next((floor for floor in evidence.floors if not floor.is_met), None):
        evidence.reason = (
            f"it misses a floor ({missed.measure}: {missed.value:.3g}, "
            f"but must be {missed.bound} {missed.limit:g})"
        )
    elif champion_folder is None or evidence.candidate in line:
        kind = "former" if champion else "first"
        evidence.passed, evidence.reason = True, f"a {kind} champion needs only the floors"
    else:
        evidence.contest = contest(candidate, Model(champion_folder, rules), settings, runner)
        evidence.passed = evidence.contest.finding == "stronger"
        evidence.reason = REASONS[evidence.contest.finding]
    if evidence.passed:
        evidence.line.setdefault(evidence.candidate, champion)
    return evidence


def standing(champion_folder: Path) -> tuple[str, Line]:
    """The champion's hash, and its line."""
    evidence = read_evidence(champion_folder)
    if evidence.candidate != read_card(champion_folder).sha256:
        raise InputError(f"{champion_folder} was altered: its {EVIDENCE} is of another model")
    return evidence.candidate, evidence.line


def contest(
    candidate: Candidate, champion: Model, settings: PromotionSettings, runner: Runner
) -> Contest:
    """The test reads the pairs in order, so its finding does not depend on the workers."""
    rules, workers = candidate.rules, worker_count()
    players = candidate.player(settings.sims), net_player(champion, settings.sims)
    plies = min(settings.opening_plies, rules.cells // 3)
    match = Match(rules, *players, settings.most_games, plies, _seed(candidate, champion))
    jobs = match.jobs("against the champion", PAIRS_PER_JOB)
    played: list[Pairs] = []
    with progress_bar("against the champion", len(jobs), "jobs at most") as bar:
        for start in range(0, len(jobs), workers):
            played += runner(jobs[start : start + workers])
            bar.update(len(played) - bar.n)
            scores = join_rows(played).without_repeats().scores()
            finding, used = sequential_test(scores, settings.elo)
            if finding != "undecided":
                break
    score = float(scores[:used].mean())
    return Contest(
        finding=finding,
        games=2 * used,
        pairs=np.bincount(np.rint(4 * scores[:used]).astype(int), minlength=5).tolist(),
        score=round(score, 4),
        elo=round(elo_of(score, 2 * used), 1),
    )


def _measure_floors(
    evidence: Evidence, candidate: Candidate, settings: PromotionSettings, runner: Runner
) -> None:
    evidence.floors = [floors.speed_floor(candidate, settings)]
    if not evidence.floors[0].is_met:
        return  # the rest could take hours
    evidence.floors += floors.match_floors(candidate, settings, _seed(candidate), runner)
    if exam := floors.fresh_exam(candidate.rules, settings, _seed(candidate), runner):
        evidence.floors += floors.exam_floors(candidate, settings, exam, runner)
        evidence.exam_sha256 = floors.exam_hash(exam)


def _seed(*models: Model) -> int:
    """The same on every machine and every try, and unknown until training has ended."""
    hashes = "".join(model.card.sha256 for model in models)
    return int.from_bytes(hashlib.sha256(hashes.encode()).digest()[:8])
