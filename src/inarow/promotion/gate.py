"""The decision: the floors, then a match against the champion. Nothing here writes a file."""

import hashlib
import time
from itertools import product
from pathlib import Path

import numpy as np

from inarow.evaluation.arena import Match, Pairs, checked_choices
from inarow.evaluation.exam import Exam, exam_result
from inarow.evaluation.exam_making import has_exam, make_exam
from inarow.evaluation.scoring import ask_players, play_matches
from inarow.evaluation.statistics import elo_of
from inarow.game.positions import ONGOING, after, draw_seeds, empty_boards, states
from inarow.game.rules import Rules, name_of
from inarow.network.model import Model, read_card
from inarow.players.factory import make_player
from inarow.players.net import net_player
from inarow.players.registry import SIMS
from inarow.promotion.candidate import Candidate
from inarow.promotion.evidence import EVIDENCE, Contest, Evidence, Floor, Line, read_evidence
from inarow.promotion.sequential import sequential_test
from inarow.settings.schema import PromotionSettings
from inarow.support.errors import InputError
from inarow.support.jobs import Runner, progress_bar, run_in_threads, worker_count
from inarow.support.tables import join_rows

JOB_SIZE = 100  # pairs of games, or positions
FLOOR_OPENING_PLIES = 2  # few, so that on a small board the opening does not decide the game
TIMED_MOVES = 5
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
    players = net_player(candidate, settings.sims), net_player(champion, settings.sims)
    plies = min(settings.opening_plies, rules.cells // 3)
    match = Match(rules, *players, settings.most_games, plies, _seed(candidate, champion))
    jobs = match.jobs("against the champion", JOB_SIZE)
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
    """The minimum thresholds that every champion must meet, whoever came before it.

    Strength is measured alone and with search. Search would hide a network that has learnt
    nothing, and a network alone never uses its values.
    """
    evidence.floors = [_speed_floor(candidate, settings)]
    if not evidence.floors[0].is_met:
        return  # the rest could take hours
    evidence.floors += _match_floors(candidate, settings, runner)
    if has_exam(rules := candidate.rules):
        # Solved here and now, because a stored exam could be edited or learnt by heart.
        exam = make_exam(rules, "validation", settings.exam_positions, _seed(candidate), runner)
        evidence.floors += _exam_floors(candidate, settings, exam, runner)
        evidence.exam_sha256 = hashlib.sha256("\n".join(exam.moves).encode()).hexdigest()


def _seed(*models: Model) -> int:
    """The same on every machine and every try, and unknown until training has ended."""
    hashes = "".join(model.card.sha256 for model in models)
    return int.from_bytes(hashlib.sha256(hashes.encode()).digest()[:8])


def _speed_floor(candidate: Candidate, settings: PromotionSettings) -> Floor:
    """In CPU time, so that a busy machine rejects nobody."""
    rules = candidate.rules
    player, position = net_player(candidate, SIMS), empty_boards(1, rules)
    seeds = draw_seeds(np.random.default_rng(0), 1)
    net_player(candidate, 2).choose(position, seeds)  # compiles the search before the clock starts
    times: list[float] = []
    while len(times) < TIMED_MOVES and states(rules, position)[0] == ONGOING:
        started = time.thread_time()
        moves = checked_choices(rules, player, position, seeds, "the candidate").moves
        times.append(time.thread_time() - started)
        position = after(rules, position, moves)
    return Floor(
        measure=f"seconds a move, sims={SIMS}",
        value=round(float(np.mean(times)), 3),
        bound="at most",
        limit=settings.most_seconds,
    )


def _match_floors(candidate: Candidate, settings: PromotionSettings, runner: Runner) -> list[Floor]:
    rules, terms = candidate.rules, (settings.floor_games, FLOOR_OPENING_PLIES, _seed(candidate))
    matches, limits = {}, {}
    for name, sims in product(settings.least_scores, (0, settings.sims)):
        measure = f"score against {name}, sims={sims}"
        players = net_player(candidate, sims), make_player(rules, name)
        matches[measure], limits[measure] = (
            [Match(rules, *players, *terms)],
            settings.least_scores[name],
        )
    return [
        Floor(
            measure=name,
            value=round(pairs.scores().mean(), 4),
            bound="at least",
            limit=limits[name],
        )
        for name, (pairs,) in play_matches(matches, runner, JOB_SIZE).items()
    ]


def _exam_floors(
    candidate: Candidate, settings: PromotionSettings, exam: Exam, runner: Runner
) -> list[Floor]:
    players = {
        f"mistake rate, sims={sims}": [net_player(candidate, sims)] for sims in (0, settings.sims)
    }
    answers = ask_players(candidate.rules, players, exam.positions, runner, JOB_SIZE)
    return [
        Floor(
            measure=name,
            value=round(exam_result(exam, *choices).mistake_rate, 4),
            bound="at most",
            limit=settings.most_mistakes,
        )
        for name, choices in answers.items()
    ]
