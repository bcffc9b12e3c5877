"""Work in independent pieces: running them, showing progress, and the seam for Prefect."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, NamedTuple

from tqdm import tqdm

from inarow.support.errors import InputError
from inarow.support.machine import usable_cores, usable_memory
from inarow.support.tables import join_rows

THREAD_BYTES = 500_000_000  # for its games and trees, and its share of all else


class Job(NamedTuple):
    """A single-threaded piece of work whose result depends on nothing that runs beside it."""

    name: str
    work: Callable[[], Any]
    repeatable: bool = True  # whether it may be tried again after it failed halfway
    portable: bool = False  # whether it can be pickled and needs no file, so can run anywhere


class CpuClock:
    """The CPU seconds of this process, and of the jobs that it had run on other machines."""

    elsewhere = 0.0

    def __call__(self) -> float:
        return time.process_time() + self.elsewhere


CPU_CLOCK = CpuClock()


# Starts the jobs in order, and yields their results in that order.
Runner = Callable[[Sequence[Job]], Iterator[Any]]


def worker_count(each: int = THREAD_BYTES, kept: int = 0) -> int:
    """`INAROW_WORKERS`, or else one a core, if `each` has its bytes beside those `kept`."""
    if wanted := os.environ.get("INAROW_WORKERS"):
        if not wanted.isdecimal() or int(wanted) < 1:
            raise InputError(f"INAROW_WORKERS must be a number from 1 up, not {wanted!r}")
        return int(wanted)
    return max(1, min(usable_cores(), (usable_memory() - kept) // each))


def run_in_threads(jobs: Sequence[Job]) -> Iterator[Any]:
    """The plain `Runner`. Threads suffice because kernels and inference release the GIL."""
    with ThreadPoolExecutor(worker_count()) as pool:
        yield from pool.map(lambda job: job.work(), jobs)


def run_in_turn(jobs: Sequence[Job]) -> Iterator[Any]:
    """The `Runner` for work that is itself one job."""
    return (job.work() for job in jobs)


def with_progress(runner: Runner, title: str) -> Runner:
    def run(jobs: Sequence[Job]) -> Iterator[Any]:
        with progress_bar(title, len(jobs), "jobs") as bar:
            for result in runner(jobs):
                bar.update()
                yield result

    return run


def run_groups[Key](runner: Runner, groups: Mapping[Key, Sequence[Job]]) -> dict[Key, Any]:
    """Runs all groups as one queue, and joins the rows that each group's jobs give."""
    results = iter(list(runner([job for jobs in groups.values() for job in jobs])))
    return {key: join_rows(islice(results, len(jobs))) for key, jobs in groups.items()}


def progress_bar(title: str, total: int, unit: str, done: int = 0, shown: bool = True) -> tqdm:
    """Stays silent for quick work, and prints seldom when the output is a log."""
    return tqdm(
        desc=title,
        total=total,
        initial=done,
        unit=unit,
        disable=not shown,
        delay=2,
        mininterval=0.2 if sys.stderr.isatty() or "ipykernel" in sys.modules else 15,
        maxinterval=60,
        smoothing=0.1,
        bar_format="{desc}: {percentage:3.0f}% {n}/{total} {unit}, {remaining} left{postfix}",
    )
