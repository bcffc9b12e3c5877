"""Work in independent pieces, and the seam where Prefect takes over running them."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from inarow.errors import InputError


class Job(NamedTuple):
    """A single-threaded piece of work whose result depends on nothing that runs beside it."""

    name: str
    work: Callable[[], Any]


# Starts the jobs in order, and yields their results in that order.
Runner = Callable[[Sequence[Job]], Iterator[Any]]


def worker_count() -> int:
    """`INAROW_WORKERS`, or else every core that this process may use."""
    if wanted := os.environ.get("INAROW_WORKERS"):
        if not wanted.isdecimal() or int(wanted) < 1:
            raise InputError(f"INAROW_WORKERS must be a number from 1 up, not {wanted!r}")
        return int(wanted)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_in_threads(jobs: Sequence[Job]) -> Iterator[Any]:
    """The plain `Runner`. Threads suffice because kernels and inference release the GIL."""
    with ThreadPoolExecutor(worker_count()) as pool:
        yield from pool.map(lambda job: job.work(), jobs)


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """The result of single-threaded work, and the CPU seconds that it took."""
    start = time.thread_time()
    return work(), time.thread_time() - start
