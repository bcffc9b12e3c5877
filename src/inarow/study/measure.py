"""Where a study's trainings are kept, and measuring them once they have finished."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from inarow.data.inputs import named_code, named_models, named_programs
from inarow.data.runs import Run
from inarow.evaluation.arena import Match, Pairs, match_result, share_interval
from inarow.evaluation.scoring import measure_curve, play_matches
from inarow.evaluation.statistics import across_seeds, wilson_interval, within_unit
from inarow.evaluation.verdict import EQUAL_COST
from inarow.game.rules import Rules, rules_of
from inarow.network.model import STUDY_LEARNERS, STUDY_PLAYOUTS, FindModel, Model
from inarow.players.base import Player
from inarow.players.factory import make_player
from inarow.players.registry import parse_player
from inarow.study.noisy import ErraticPlayer
from inarow.study.plots import draw_plots, metric_of, span_of
from inarow.study.results import Cost, Estimate, Finding, Lead, Point, Results, Standings
from inarow.study.settings import (
    AGAINST,
    Curve,
    Figure,
    Race,
    Study,
    Terms,
    bundled_studies,
    load_study,
)
from inarow.support.code import fingerprint
from inarow.support.errors import InputError
from inarow.support.files import key_of
from inarow.support.jobs import Runner, with_progress
from inarow.support.tables import join_rows

UNTRAINED = "untrained"
TRAINING_CODE = "inarow.training.loop", STUDY_LEARNERS, STUDY_PLAYOUTS
PAIRS_PER_JOB = 500
# What a loss, a draw and a win each count for.
POINTS = {"wins": (0, 0.0, 1), "draws": (0, 1.0, 0), "losses": (1, 0.0, 0), "score": (0, 0.5, 1)}
Runs = dict[str, list[Run]]  # each method's, one per seed
PlayerOf = Callable[[str, int], Player]  # from a name, and a turn that counts the seeds


def study_runs(study: Study, folder: Path, find: FindModel) -> Runs:
    """A training is found again for as long as its settings, inputs and code stay the same."""
    rules, runs = rules_of(study.game), {}
    for method, settings in study.methods.items():
        models = [Model(find(rules, name), rules).card.sha256 for name in named_models(settings)]
        code = [*map(fingerprint, TRAINING_CODE), named_code(settings) | named_programs(settings)]
        key = key_of(study.game, settings.model_dump(), models, code)
        runs[method] = [Run(folder / key, method, seed) for seed in study.seeds]
    check_players(study, find)
    return runs


def check_players(study: Study, find: FindModel) -> None:
    """Now, and not after the training."""
    pairings = [text for f in study.figures for text in (f.as_published, f.best) if text]
    names = [name for text in pairings for name in text.split(AGAINST)]
    for name in dict.fromkeys(names + [race.opponent for race in study.races]):
        if _method_of(parse_player(name).options.get("model", "")) not in study.methods:
            try:
                make_player(rules_of(study.game), name, find)
            except InputError as error:
                raise InputError(f"{study.name}: player {name}: {error}") from error


def _method_of(model: str) -> str:
    return model.removesuffix(f"/{UNTRAINED}")


def measure(study: Study, runs: Runs, find: FindModel, runner: Runner, plots: Path) -> Results:
    rules = rules_of(study.game)

    def find_ours(turn: int, rules: Rules, model: str) -> Path:
        if (method := _method_of(model)) not in runs:
            return find(rules, model)
        run = runs[method][turn]
        return run.final_model() if model == method else run.untrained_model

    def player(name: str, turn: int) -> Player:
        return make_player(rules, name, partial(find_ours, turn))

    in_training = [found for curve in study.curves for found in _in_training(study, runs, curve)]
    races = [_run_race(rules, race, runs, player, runner) for race in study.races]
    return Results(
        study=study.name,
        title=study.title,
        is_bundled=study in map(load_study, bundled_studies().values()),
        seeds=study.seeds,
        findings=_in_matches(study, player, with_progress(runner, "matches")) + in_training,
        races=races,
        training={method: _cost(own) for method, own in runs.items()},
        plots=draw_plots(study.curves, runs, races, plots),
    )


def _cost(runs: list[Run]) -> Cost:
    ends = [run.history().generations[-1] for run in runs]
    return Cost(
        games=ends[0].games,
        cpu_seconds=[end.cpu_seconds for end in ends],
        wall_seconds=[end.wall_seconds for end in ends],
        models=[run.final_model() for run in runs],
    )


def _match(rules: Rules, terms: Terms, a: Player, b: Player, turn: int) -> Match:
    a = ErraticPlayer(rules, a, terms.random_moves) if terms.random_moves else a
    games = 2 * terms.games if terms.moving_first else terms.games  # a match plays both colours
    return Match(rules, a, b, games, terms.opening_plies, turn)


def estimate(by_seed: Sequence[Pairs], terms: Terms, measure: str, of: str = "") -> Estimate:
    colours = slice(0, 1 if terms.moving_first else 2)
    counted = [Pairs(pairs.moves[:, colours], pairs.outcomes[:, colours]) for pairs in by_seed]
    shares = [np.take(POINTS[measure], pairs.outcomes + 1).mean(axis=1) for pairs in counted]
    means, pooled = [float(part.mean()) for part in shares], join_rows(counted)
    result = match_result(*by_seed)
    return Estimate(
        value=float(np.mean(means)),
        interval=share_interval(pooled, shares),
        by_seed=means,
        games=pooled.outcomes.size,
        distinct_games=(result.as_first if terms.moving_first else result).distinct_games,
        measure=measure,
        of=of,
    )


def _in_matches(study: Study, player: PlayerOf, runner: Runner) -> list[Finding]:
    """Figures that differ only in their measure share a match."""
    rules, matches = rules_of(study.game), {}

    def name(figure: Figure, pairing: str) -> str:
        return f"match {pairing} ({Terms(**figure.model_dump(include=set(Terms.model_fields)))})"

    for figure in study.figures:
        for pairing in filter(None, (figure.as_published, figure.best)):
            a, b = pairing.split(AGAINST)
            matches[name(figure, pairing)] = [
                _match(rules, figure, player(a, turn), player(b, turn), turn)
                for turn in range(len(study.seeds))
            ]
    played = play_matches(matches, runner, PAIRS_PER_JOB)

    def row(figure: Figure, pairing: str | None) -> Estimate | None:
        if not pairing:
            return None
        return estimate(played[name(figure, pairing)], figure, figure.measure, pairing)

    return [_finding(f, row(f, f.as_published), row(f, f.best)) for f in study.figures]


def _finding(figure: Figure, as_published: Estimate | None, best: Estimate | None) -> Finding:
    met = None
    if best and figure.target is not None:
        sign = -1 if figure.measure == "losses" else 1
        met = sign * best.value >= sign * figure.target
    return Finding(
        name=figure.name,
        published=figure.published,
        as_published=as_published,
        best=best,
        target=figure.target,
        target_met=met,
    )


def _in_training(study: Study, runs: Runs, curve: Curve) -> list[Finding]:
    def mean(method: str | None, at_start: bool) -> Estimate | None:
        if not method:
            return None
        values = metric_of(runs[method], curve.metrics[0])
        span = span_of(values.shape[1])
        means = (values[:, :span] if at_start else values[:, -span:]).mean(axis=1)
        games = len(means) * span * study.methods[method].games
        interval = across_seeds(wilson_interval(means.mean(), games), means.tolist())
        return Estimate(
            value=means.mean(),
            interval=within_unit(interval),
            by_seed=means.tolist(),
            games=games,
            measure=curve.metrics[0],
            of=method,
        )

    return [
        Finding(
            name=f"{curve.name}, {end} twentieth",
            published=published,
            as_published=mean(curve.as_published, end == "first"),
            best=mean(curve.best, end == "first"),
        )
        for end, published in zip(("first", "last"), curve.published or [], strict=False)
    ]


def _run_race(rules: Rules, race: Race, runs: Runs, player: PlayerOf, runner: Runner) -> Standings:
    opponents = [player(race.opponent, turn) for turn in range(len(runs[race.methods[0]]))]

    def match_of(checkpoint: Player, turn: int) -> Match:
        return _match(rules, race, checkpoint, opponents[turn], turn)

    curves = {
        method: [
            Point(
                games=generations[0].games,
                cpu_seconds=float(np.mean([one.cpu_seconds for one in generations])),
                score=estimate(pairs, race, "score", method),
            )
            for generations, pairs, _ in measure_curve(rules, runs[method], match_of, runner)
        ]
        for method in race.methods
    }
    first, *others = race.methods
    leads = [
        lead_of({name: curves[name] for name in (first, other)}, effort)
        for other in others
        for effort in ("games", "cpu_seconds")
    ]
    return Standings(name=race.name, curves=curves, leads=leads)


def lead_of(two: dict[str, list[Point]], effort: Literal["games", "cpu_seconds"]) -> Lead:
    """Joins each curve's points with straight lines. Before the first trained ones is no race."""
    spent = {name: [getattr(point, effort) for point in curve] for name, curve in two.items()}
    until = min(efforts[-1] for efforts in spent.values())
    start = min(until, max(efforts[1] for efforts in spent.values()))
    grid = np.unique(np.clip(np.concatenate(list(spent.values())), start, until))

    def on_grid(name: str) -> list[NDArray[np.float64]]:
        rows = [(point.score.value, *point.score.interval) for point in two[name]]
        return [np.interp(grid, spent[name], column) for column in np.transpose(rows)]

    behind, ahead = sorted(two, key=lambda name: on_grid(name)[0][-1])
    (ours, our_low, _), (theirs, _, their_high) = on_grid(ahead), on_grid(behind)
    gap, since = ours - theirs, None
    if (gap < 0).any():
        last = np.flatnonzero(gap < 0)[-1]
        since = float(np.interp(0, gap[last : last + 2], grid[last : last + 2]))
    is_clear = bool(our_low[-1] > their_high[-1])
    return Lead(
        effort=effort,
        ahead=ahead,
        behind=behind,
        since=since,
        until=until,
        is_clear=is_clear,
        unfinished=next((name for name in two if spent[name][-1] > EQUAL_COST * until), None),
    )
