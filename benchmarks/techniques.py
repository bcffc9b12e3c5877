"""What each technique is worth: short self-play runs of equal CPU time, each with one left out.

Run `python -m benchmarks.techniques`. Most are no settings, so this patches them out of the code.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np

from inarow.data.runs import Run
from inarow.evaluation.exam import Exam
from inarow.evaluation.exam_making import make_exam
from inarow.game.positions import Floats
from inarow.game.rules import CONNECT_FOUR
from inarow.network.model import Model
from inarow.players.net import SearchPlayer
from inarow.search.puct import Evaluate, RootStats, SearchSettings
from inarow.settings.schema import TrainingSettings
from inarow.support.jobs import run_in_threads, run_in_turn
from inarow.training import loop
from inarow.training.networks import UsersNetwork

SMALL = {"games": 1000, "steps": 32}
SIMS = 100
NOTHING = "nothing"

# A key with a dot is patched, and any other is a setting.
IN_TRAINING: dict[str, dict[str, Any]] = {
    NOTHING: {},
    "Muon, for Adam at 0.003": {"optimizer": "adam"},
    "fitting in bfloat16": {
        f"inarow.{module}.FAST_FLOAT": "float32"
        for module in ("network.architecture", "training.fitter", "training.dense_network")
    },
    "playing in Numba's kernels": {
        "inarow.training.dense_network.FittedDense.copy_to_play": UsersNetwork.copy_to_play
    },
    "remembering evaluations": {"inarow.training.sources.CACHE_BITS": 0},
    "random openings": {"opening_plies": 0},
    "stopping clear games early": {"stop_chance": 0.0},
}


@contextmanager
def train(changes: dict[str, Any], seed: int, seconds: float) -> Iterator[tuple[Evaluate, int]]:
    """Gives the network and its number of games, while the patches still hold."""
    settings = TrainingSettings(
        **SMALL, **{key: value for key, value in changes.items() if "." not in key}
    )
    with ExitStack() as patches:
        for target in filter(lambda key: "." in key, changes):
            patches.enter_context(patch(target, changes[target]))
        run = Run(Path(patches.enter_context(TemporaryDirectory())), "benchmark", seed)
        options = {"cpu_seconds": seconds, "checkpoints": [], "resumable": False}
        history = loop.train(CONNECT_FOUR, settings, run, run_in_turn, **options)
        yield Model(run.final_model(), CONNECT_FOUR).evaluate, history.summary.games


def errors(evaluate: Evaluate, exam: Exam, search: SearchSettings) -> tuple[float, float]:
    """The value's mean squared error, and the mistakes in percent."""
    seeds = np.arange(len(exam.positions))
    choices = SearchPlayer(CONNECT_FOUR, evaluate, search).choose(exam.positions, seeds)
    values = evaluate(exam.positions)[1]
    return ((values - exam.best()) ** 2).mean(), 100 * (exam.losses(choices) > 0).mean()


def by_visits(found: RootStats) -> Floats:
    """The usual choice: the most visited move, unless a proof says otherwise."""
    return found.visits + 2 * SIMS * found.proven * found.means


def measure(seeds: int, seconds: float) -> dict[str, list[tuple]]:
    exam, rows = make_exam(CONNECT_FOUR, "validation", 500, 0, run_in_threads), defaultdict(list)
    for seed in range(seeds):
        for name, changes in IN_TRAINING.items():
            with train(changes, seed, seconds) as (evaluate, games):
                rows[name].append((games, *errors(evaluate, exam, SearchSettings(SIMS))))
                if name != NOTHING:
                    continue
                found = errors(evaluate, exam, SearchSettings(SIMS, temperature=1.0))
                rows["at play time: a flatter policy"].append((games, *found))
                with patch("inarow.players.net._scores", by_visits):
                    found = errors(evaluate, exam, SearchSettings(SIMS))
                rows["at play time: picking by value, for visits"].append((games, *found))
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=15)
    given = parser.parse_args()
    print("| left out | games | value error | mistakes, % |\n|---|--:|--:|--:|")
    for name, runs in measure(given.seeds, given.seconds).items():
        (games, error, mistakes), (_, spread, range_) = np.mean(runs, 0), np.ptp(runs, 0) / 2
        cells = f"{games:,.0f} | {error:.3f} ± {spread:.3f} | {mistakes:.2f} ± {range_:.2f}"
        print(f"| {name} | {cells} |")
