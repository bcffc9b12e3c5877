"""Final models against the opponents and each other, and everybody's rating."""

from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from inarow.evaluation.arena import Pairs, match_result
from inarow.evaluation.lineup import PAIRS_PER_JOB, QUICK_GAMES_FACTOR, Lineup
from inarow.evaluation.results import MODES, Meeting, Rating, entrant
from inarow.evaluation.statistics import across_seeds, fit_ratings, percentile_interval
from inarow.players.base import Player
from inarow.support.jobs import Runner, run_groups

ANCHOR = "random"
UNTRAINED = "untrained"
RESAMPLES = 300
Played = dict[tuple[str, str], list[Pairs]]  # one entry per seed


def play_tournament(lineup: Lineup, runner: Runner) -> tuple[list[Meeting], dict[str, Rating]]:
    opponents = list(dict.fromkeys([ANCHOR, *lineup.settings.opponents]))
    networks = [*lineup.runs, UNTRAINED]
    entrants = [entrant(*network) for network in product(networks, MODES)]
    pairings = [
        *product(entrants, opponents),
        *(("fixed", name) for name in opponents if "fixed" not in opponents),
        *combinations(reversed(opponents), 2),
        *((entrant(a, m), entrant(b, m)) for a, b in combinations(lineup.runs, 2) for m in MODES),
    ]
    quick = {entrant(network, "alone") for network in networks}
    quick_opponents = quick | {"random", "basic", "fixed"}
    jobs = {}
    for turn in range(len(lineup.seeds)):
        players = _players(lineup, opponents, turn)
        for a, b in pairings:
            is_quick = a in quick and b in quick_opponents
            games = lineup.settings.games * (QUICK_GAMES_FACTOR if is_quick else 1)
            match = lineup.match(players[a], players[b], games, turn)
            jobs[a, b, turn] = match.jobs(f"match {a} against {b}", PAIRS_PER_JOB)
    results = run_groups(runner, jobs)
    played = {(a, b): [results[a, b, t] for t in range(len(lineup.seeds))] for a, b in pairings}
    meetings = [Meeting(a=a, b=b, result=match_result(*games)) for (a, b), games in played.items()]
    return meetings, _ratings(played)


def _players(lineup: Lineup, opponents: list[str], turn: int) -> dict[str, Player]:
    folders = {method: runs[turn].final_model() for method, runs in lineup.runs.items()}
    folders[UNTRAINED] = next(iter(lineup.runs.values()))[turn].untrained_model
    return {
        **{name: lineup.opponent(name) for name in ("fixed", *opponents)},
        **{entrant(n, m): lineup.player(folders[n], m) for n, m in product(folders, MODES)},
    }


def _ratings(played: Played) -> dict[str, Rating]:
    """Best first. Intervals come from resampling each match's distinct pairs of games."""
    names = list(dict.fromkeys(name for pairing in played for name in pairing))

    def fit(scores: dict[tuple[str, str], NDArray[np.float64]]) -> NDArray[np.float64]:
        points = np.zeros((len(names), len(names)))
        for (a, b), score in scores.items():
            points[names.index(a), names.index(b)] = 2 * score.sum()
            points[names.index(b), names.index(a)] = 2 * (1 - score).sum()
        return fit_ratings(points, names.index(ANCHOR))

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
    return {
        names[i]: Rating(
            elo=elo[i],
            interval=across_seeds(percentile_interval(resampled[:, i]), by_seed[:, i].tolist()),
        )
        for i in np.argsort(-elo)
    }
