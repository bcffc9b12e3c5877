"""Comparing trained methods: a tournament of the finished models, curves and the exam.

Whatever is measured is a list with an entry for each training seed, and `turn` counts those.
"""

from functools import partial
from itertools import combinations, product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inarow.data.dataset import position_keys, read_dataset
from inarow.data.runs import Run
from inarow.evaluation.arena import Match, Pairs, match_result
from inarow.evaluation.differences import Measured, differences
from inarow.evaluation.exam import SPLITS, Exam, exam_result, grade, read_exam, split_file
from inarow.evaluation.results import (
    CURVE_OPPONENT,
    MODES,
    UNTRAINED,
    Blunder,
    CalibrationBin,
    Evaluation,
    ExamFindings,
    Meeting,
    MethodFindings,
    Mode,
    Point,
    Rating,
    SeedFindings,
    entrant,
)
from inarow.evaluation.scoring import (
    Checkpoint,
    ask_players,
    measure_curve,
    model_player,
    play_matches,
)
from inarow.evaluation.statistics import (
    across_seeds,
    bounded_above,
    fit_ratings,
    percentile_interval,
)
from inarow.game.positions import stone_counts, symmetric_keys, to_boards
from inarow.game.rules import Rules, name_of
from inarow.network.model import FindModel
from inarow.players.base import Choices, Player
from inarow.players.classic import PerfectPlayer
from inarow.players.factory import make_player
from inarow.search.solver import solves_games
from inarow.settings.schema import EvaluationSettings
from inarow.support.jobs import Job, Runner, with_progress
from inarow.support.project import git_state

ANCHOR = "random"
RULE_PLAYER = "basic"
QUICK_GAMES_FACTOR = 5
RESAMPLES = 300
BLUNDERS = 4
BINS = 10
PERFECT_PAIRS_PER_JOB = 25
Runs = dict[str, list[Run]]  # each method's, one per seed
Played = dict[tuple[str, str], list[Pairs]]


def compare(
    rules: Rules,
    settings: EvaluationSettings,
    runs: Runs,
    exam: Path | None,
    datasets: Path,
    find: FindModel,
    runner: Runner,
) -> Evaluation:
    """`exam` is the folder of the splits, and a history's `dataset` counts from `datasets`."""
    validation, test = (
        read_exam(rules, exam / split_file(split).name) if exam else None for split in SPLITS
    )
    seeds, shown = [run.seed for run in next(iter(runs.values()))], partial(with_progress, runner)
    commit = _commit_name(*git_state())
    played = _play_tournament(rules, settings, runs, find, shown("tournament"))
    ratings, elos = _ratings(played)
    controls = _play_controls(rules, settings, runs, shown("against the untrained"))
    opponent, methods, measured = make_player(rules, CURVE_OPPONENT), {}, {}

    def curve_match(player: Player, turn: int) -> Match:
        return _match(rules, settings, player, opponent, 2 * settings.games, turn)

    for method, own in runs.items():
        curve = measure_curve(
            rules, own, curve_match, shown(f"{method}'s checkpoints"), validation, settings.sims
        )
        findings, wrong = (
            _sit_exam(rules, settings, own, test, datasets, shown(f"{method}'s exam"))
            if test
            else (None, {})
        )
        by_seed = {
            seed: SeedFindings(
                elo={mode: elos[turn][entrant(method, mode)] for mode in MODES},
                mistake_rate={mode: wrong[mode][turn].mean() for mode in wrong},
                scores={mode: _scores(played, entrant(method, mode), turn) for mode in MODES},
                curve=[_point(one, validation, slice(turn, turn + 1)) for one in curve],
            )
            for turn, seed in enumerate(seeds)
        }
        origins = [origin for run in own if (origin := run.history().origin)]
        commits = (_commit_name(origin.commit, origin.has_changes) for origin in origins)
        measured[method] = Measured(curve, wrong)
        methods[method] = MethodFindings(
            curve=[_point(one, validation, slice(None)) for one in curve],
            exam=findings,
            games=own[0].history().summary,
            by_seed=by_seed,
            against_untrained={m: match_result(*controls[entrant(method, m)]) for m in MODES},
            settings=origins[0].params if origins else {},
            commits=list(dict.fromkeys(filter(None, commits))),
        )
    return Evaluation(
        game=name_of(rules),
        seeds=seeds,
        settings=settings,
        methods=methods,
        meetings=[Meeting(a=a, b=b, result=match_result(*by)) for (a, b), by in played.items()],
        ratings=ratings,
        differences=differences(measured, validation),
        commit=commit,
    )


def _commit_name(commit: str | None, has_changes: bool) -> str | None:
    """As `git describe --dirty` writes it."""
    return commit and commit + "-dirty" * has_changes


def _match(
    rules: Rules, settings: EvaluationSettings, a: Player, b: Player, games: int, turn: int
) -> Match:
    """Matches of the same turn share their openings."""
    return Match(rules, a, b, games, settings.opening_plies, settings.seed + turn)


def _sims(mode: Mode, with_search: int) -> int:
    return with_search if mode == "search" else 0


def _scores(played: Played, player: str, turn: int) -> dict[str, float]:
    """By opponent, on whichever side of a pairing the player stood."""
    scores = {pairing: float(pairs[turn].scores().mean()) for pairing, pairs in played.items()}
    scores |= {(b, a): 1 - score for (a, b), score in scores.items()}
    return {b: score for (a, b), score in scores.items() if a == player}


def _point(checkpoint: Checkpoint, validation: Exam | None, turns: slice) -> Point:
    generations, games = checkpoint.generations[turns], match_result(*checkpoint.pairs[turns])
    exam = exam_result(validation, *checkpoint.choices[turns]) if validation else None
    return Point(
        generation=generations[0].number,
        games=float(np.mean([generation.games for generation in generations])),
        cpu_seconds=float(np.mean([generation.cpu_seconds for generation in generations])),
        mistake_rate=exam.mistake_rate if exam else None,
        mistake_interval=exam.interval if exam else None,
        score=games.score,
        score_interval=games.score_interval,
    )


def _play_tournament(
    rules: Rules, settings: EvaluationSettings, runs: Runs, find: FindModel, runner: Runner
) -> Played:
    """The final models against the opponents and each other."""
    opponents = list(dict.fromkeys([ANCHOR, RULE_PLAYER, *settings.opponents]))
    folders = {method: [run.final_model() for run in own] for method, own in runs.items()}
    folders[UNTRAINED] = [run.untrained_model for run in next(iter(runs.values()))]
    players = {
        entrant(name, mode): [model_player(rules, f, _sims(mode, settings.sims)) for f in by_seed]
        for (name, by_seed), mode in product(folders.items(), MODES)
    }
    duels = [(entrant(a, m), entrant(b, m)) for a, b in combinations(runs, 2) for m in MODES]
    pairings = [
        *product(players, opponents),
        *(("fixed", name) for name in opponents if "fixed" not in opponents),
        *combinations(reversed(opponents), 2),
        *duels,
    ]
    for name in ("fixed", *opponents):
        players[name] = [make_player(rules, name, find)] * len(folders[UNTRAINED])
    quick, matches = {entrant(name, "alone") for name in folders}, {}
    for a, b in pairings:
        is_quick = a in quick and b in {"random", "basic", "fixed"}
        games = settings.games * (QUICK_GAMES_FACTOR if is_quick else 1)
        games = settings.verdict_games if (a, b) in duels else games
        matches[f"match {a} against {b}"] = [
            _match(rules, settings, ours, players[b][turn], games, turn)
            for turn, ours in enumerate(players[a])
        ]
    return dict(zip(pairings, play_matches(matches, runner).values(), strict=True))


def _play_controls(
    rules: Rules, settings: EvaluationSettings, runs: Runs, runner: Runner
) -> dict[str, list[Pairs]]:
    """Each final model against its own untrained network. The tournament has only one of those."""
    matches = {}
    for (method, own), mode in product(runs.items(), MODES):
        player = partial(model_player, rules, sims=_sims(mode, settings.sims))
        games = settings.games * (QUICK_GAMES_FACTOR if mode == "alone" else 1)
        matches[entrant(method, mode)] = [
            _match(
                rules, settings, player(run.final_model()), player(run.untrained_model), games, t
            )
            for t, run in enumerate(own)
        ]
    return play_matches(matches, runner)


def _ratings(played: Played) -> tuple[dict[str, Rating], list[dict[str, float]]]:
    """Best first, and each seed's Elo. Intervals come from resampling the distinct pairs."""
    names = list(dict.fromkeys(name for pairing in played for name in pairing))
    anchor = names.index(ANCHOR)

    def points_of(scores: dict[tuple[str, str], NDArray[np.float64]]) -> NDArray[np.float64]:
        points = np.zeros((len(names), len(names)))
        for (a, b), score in scores.items():
            points[names.index(a), names.index(b)] = 2 * score.sum()
            points[names.index(b), names.index(a)] = 2 * (1 - score).sum()
        return points

    def fit(scores: dict[tuple[str, str], NDArray[np.float64]]) -> NDArray[np.float64]:
        return fit_ratings(points_of(scores), anchor)

    distinct = {key: [pairs.without_repeats().scores() for pairs in played[key]] for key in played}
    pooled = {key: np.concatenate(scores) for key, scores in distinct.items()}
    rng = np.random.default_rng(0)
    resampled = np.array(
        [fit({key: rng.choice(s, len(s)) for key, s in pooled.items()}) for _ in range(RESAMPLES)]
    )
    by_seed = np.array(
        [fit(dict(zip(played, s, strict=True))) for s in zip(*distinct.values(), strict=True)]
    )
    elo = fit(pooled)
    # Fewer games pull a seed's own ratings together, so only their spread is used.
    by_seed += elo - by_seed.mean(axis=0)
    points, ratings = points_of(pooled), {}
    has_low, has_high = bounded_above(points.T, anchor), bounded_above(points, anchor)
    for i in np.argsort(-elo):
        low, high = across_seeds(percentile_interval(resampled[:, i]), by_seed[:, i].tolist())
        interval = low if has_low[i] else None, high if has_high[i] else None
        ratings[names[i]] = Rating(elo=elo[i], interval=interval)
    return ratings, [dict(zip(names, row, strict=True)) for row in by_seed.tolist()]


def _sit_exam(
    rules: Rules,
    settings: EvaluationSettings,
    runs: list[Run],
    exam: Exam,
    datasets: Path,
    runner: Runner,
) -> tuple[ExamFindings, dict[Mode, NDArray[np.bool_]]]:
    """A method's final models against perfect play, and where each seed's was wrong."""
    method, dataset = runs[0].method, runs[0].history().dataset
    players = {
        f"exam {method} ({mode})": [
            model_player(rules, run.final_model(), _sims(mode, settings.exam_sims)) for run in runs
        ]
        for mode in MODES
    }
    answers = ask_players(rules, players, exam.positions, runner)
    choices = dict(zip(MODES, answers.values(), strict=True))
    perfect, name = PerfectPlayer(rules, exact=False), f"match {method} against perfect"
    matches = [
        Match(rules, player, perfect, 2 * settings.perfect_games, 0, turn)
        for turn, player in enumerate(players[f"exam {method} (search)"])
    ]
    record = None
    if solves_games(rules):
        pairs = play_matches({name: matches}, runner, PERFECT_PAIRS_PER_JOB)[name]
        record = match_result(*pairs).as_first
    learnt_from = datasets / dataset if dataset else runs[0].games
    (seen,) = runner([Job(f"scan {method}'s games", partial(_seen, rules, exam, learnt_from))])
    wrong = {mode: exam.mistakes(*choices[mode]) for mode in MODES}
    findings = ExamFindings(
        results={mode: exam_result(exam, *choices[mode]) for mode in MODES},
        against_perfect=record,
        seen_share=seen.mean(),
        unseen=None if seen.all() else grade(wrong["search"][:1, ~seen]),
        calibration=_calibration(choices["alone"][0].values, exam.best()),
        blunders=_blunders(rules, exam, choices["search"][0]),
    )
    return findings, wrong


def _seen(rules: Rules, exam: Exam, dataset: Path) -> NDArray[np.bool_]:
    """Whether each position, or its mirror image, came up in the training games."""
    keys = symmetric_keys(rules, exam.positions)
    seen = np.zeros(len(keys), np.bool_)
    for games in read_dataset(rules, dataset):
        played = np.sort(position_keys(rules, games))
        seen |= played.take(played.searchsorted(keys), mode="clip") == keys
    return seen


def _calibration(
    values: NDArray[np.float32], outcomes: NDArray[np.float32]
) -> list[CalibrationBin]:
    bins = np.digitize(values, np.linspace(-1, 1, BINS + 1)[1:-1])
    return [
        CalibrationBin(
            positions=rows.sum(), predicted=values[rows].mean(), actual=outcomes[rows].mean()
        )
        for rows in (bins == number for number in np.unique(bins))
    ]


def _blunders(rules: Rules, exam: Exam, choices: Choices) -> list[Blunder]:
    """The largest losses, and among equal ones those made with most confidence."""
    losses = exam.losses(choices)
    colours = 1 - 2 * (stone_counts(exam.positions) % 2)
    return [
        Blunder(
            moves=exam.moves[i],
            board=(to_boards(rules, exam.positions[i : i + 1])[0] * colours[i]).tolist(),
            played=choices.moves[i] + 1,
            outcomes=[
                None if np.isnan(outcome) else outcome for outcome in exam.outcomes[i].tolist()
            ],
            value=choices.values[i],
        )
        for i in np.lexsort((-choices.values, -losses))[:BLUNDERS]
        if losses[i] > 0
    ]
