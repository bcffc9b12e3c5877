"""A study's figures: the shares of games that its matches give, over all training seeds."""

from collections.abc import Sequence

import numpy as np

from inarow.evaluation.arena import Match, Pairs, match_result
from inarow.evaluation.statistics import across_seeds, score_interval, within_unit
from inarow.game.rules import Rules
from inarow.players.base import Player
from inarow.study.cast import Cast
from inarow.study.noisy import ErraticPlayer
from inarow.study.results import Estimate, Finding
from inarow.study.settings import AGAINST, Figure, Terms
from inarow.support.jobs import Job, Runner, run_groups
from inarow.support.tables import join_rows

PAIRS_PER_JOB = 500
# What a loss, a draw and a win each count for.
POINTS = {"wins": (0, 0.0, 1), "draws": (0, 1.0, 0), "losses": (1, 0.0, 0), "score": (0, 0.5, 1)}


def measure_figures(cast: Cast, runner: Runner) -> list[Finding]:
    """Figures that differ only in their measure share a match."""
    turns, jobs = range(len(cast.study.seeds)), {}
    for figure in cast.study.figures:
        for pairing in filter(None, (figure.as_published, figure.best)):
            for turn in turns:
                a, b = (cast.player(name, turn) for name in pairing.split(AGAINST))
                key = pairing, _terms(figure), turn
                jobs[key] = match_jobs(cast.rules, pairing, a, b, figure, turn)
    played = run_groups(runner, jobs)

    def row(figure: Figure, pairing: str | None) -> Estimate | None:
        if not pairing:
            return None
        return estimate([played[pairing, _terms(figure), t] for t in turns], figure, figure.measure)

    return [_finding(f, row(f, f.as_published), row(f, f.best)) for f in cast.study.figures]


def match_jobs(rules: Rules, name: str, a: Player, b: Player, terms: Terms, turn: int) -> list[Job]:
    a = ErraticPlayer(rules, a, terms.random_moves) if terms.random_moves else a
    games = 2 * terms.games if terms.moving_first else terms.games  # the arena plays both colours
    match = Match(rules, a, b, games, terms.opening_plies, turn)
    return match.jobs(f"match {name}", PAIRS_PER_JOB)


def estimate(by_seed: Sequence[Pairs], terms: Terms, measure: str) -> Estimate:
    colours = slice(0, 1 if terms.moving_first else 2)
    counted = [Pairs(pairs.moves[:, colours], pairs.outcomes[:, colours]) for pairs in by_seed]
    shares = [np.take(POINTS[measure], pairs.outcomes + 1).mean(axis=1) for pairs in counted]
    means, pooled = [float(part.mean()) for part in shares], join_rows(counted)
    luck = score_interval(np.concatenate(shares), len(pooled.without_repeats().moves))
    result = match_result(*by_seed)
    return Estimate(
        value=float(np.mean(means)),
        interval=within_unit(across_seeds(luck, means)),
        by_seed=means,
        games=pooled.outcomes.size,
        distinct_games=(result.as_first if terms.moving_first else result).distinct_games,
    )


def _terms(figure: Figure) -> Terms:
    return Terms(**figure.model_dump(include=set(Terms.model_fields)))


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
