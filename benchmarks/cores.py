"""How much faster more cores make the default self-play: `python -m benchmarks.cores`.

It times every job on one core, and forecasts a generation's time on n cores as

    the work between jobs + max(the longest chain within a job, all jobs' work / n)

A shard of games is one chain. A fit's chain leaves out all slices of each batch but one, and counts
the optimiser as serial, though it is not. The forecast is then checked on the cores at hand.
"""

import argparse
import multiprocessing
import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from inarow.data.runs import Run
from inarow.game.rules import CONNECT_FOUR
from inarow.settings.schema import TrainingSettings
from inarow.support.jobs import Job, run_in_threads
from inarow.support.machine import usable_cores

FORECAST = (1, 2, 4, 8, 16)


class Timing(NamedTuple):
    """Seconds for a generation, as medians."""

    wall: float
    cpu: float
    jobs: dict[str, list[float]]  # by kind; true only on one core


def time_generations(cores: int, generations: int, most_slices: int, **changes: int) -> Timing:
    """Needs a new process, since TensorFlow takes its threads only once."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    from inarow.training import fitter, loop

    turns: list[dict[str, list[float]]] = []

    def timed(job: Job) -> Job:
        def work() -> Any:
            start, result = time.process_time(), job.work()
            turns[-1].setdefault(job.name.split()[0], []).append(time.process_time() - start)
            return result

        return job._replace(work=work)

    def runner(jobs: Sequence[Job]) -> Iterator[Any]:
        turns.append({})
        return run_in_threads([timed(job) for job in jobs])

    settings = TrainingSettings(generations=generations + 2, **changes)
    with TemporaryDirectory() as folder, patch.object(fitter, "MOST_SLICES", most_slices):
        run = Run(Path(folder), "benchmark", 1)
        history = loop.train(CONNECT_FOUR, settings, run, runner, checkpoints=[])
    # The first generation sets TensorFlow up, and the last plays no games.
    totals = [(one.wall_seconds, one.cpu_seconds) for one in history.generations[1:-1]]
    jobs = {kind: np.median([turn[kind] for turn in turns[2:-1]], 0).tolist() for kind in turns[2]}
    return Timing(*np.median(np.diff(totals, axis=0), axis=0), jobs)


def in_new_process(*arguments: int, **changes: int) -> Timing:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(time_generations, *arguments, **changes).result()


def measure(generations: int) -> None:
    from inarow.training.fitter import MOST_SLICES

    counts = [cores for cores in FORECAST if cores <= usable_cores()]
    measured = {cores: in_new_process(cores, generations, MOST_SLICES) for cores in counts}
    unsliced = in_new_process(counts[-1], generations, 1)
    one_slice = in_new_process(
        1, generations, 1, batch_size=TrainingSettings().batch_size // MOST_SLICES
    )

    jobs, total = measured[1].jobs, measured[1].cpu
    work, (fit_chain,) = sum(map(sum, jobs.values())), one_slice.jobs["fit"]
    serial, chain = max(0, total - work), max(fit_chain, *jobs["play"], *jobs["store"])
    for kind, seconds in jobs.items():
        print(f"{kind}: {', '.join(f'{one:.2f}' for one in seconds)} s")
    print(f"the fit's chain: {fit_chain:.2f} s; between jobs: {serial:.2f} s")
    print(f"critical path: {(serial + chain) / total:.0%} of {total:.2f} CPU s")
    added = measured[counts[-1]].cpu / unsliced.cpu - 1
    print(f"slices change the CPU time on {counts[-1]} cores by {added:+.0%}\n")
    print("| cores | speed-up, forecast | measured |\n|--:|--:|--:|")
    for cores in FORECAST:
        forecast = total / (serial + max(chain, work / cores))
        found = f"{measured[1].wall / measured[cores].wall:.1f}" if cores in measured else ""
        print(f"| {cores} | {forecast:.1f} | {found} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=5)
    measure(parser.parse_args().generations)
