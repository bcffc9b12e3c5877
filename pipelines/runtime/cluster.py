"""Running portable jobs on a Dask cluster, whose workers need inarow and nothing else."""

import hashlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import inarow
from inarow.support.errors import InputError

ADDRESS = "DASK_SCHEDULER_ADDRESS"
CONNECT_SECONDS = 10
WORKER_SECONDS = 60


@dataclass
class Done:
    result: Any
    cpu_seconds: float


def cluster_address() -> str | None:
    return os.environ.get(ADDRESS) or None


@contextmanager
def open_cluster() -> Iterator[Any]:
    """Prefect's task runner for the cluster, or None if no cluster is named."""
    if not (address := cluster_address()):
        yield None
        return
    try:
        from distributed.exceptions import WorkerStartTimeoutError
        from prefect_dask import DaskTaskRunner
    except ImportError as error:
        raise InputError(f"{ADDRESS} is set, so install inarow with its `dask` extra") from error
    with DaskTaskRunner(address=address, client_kwargs={"timeout": CONNECT_SECONDS}) as cluster:
        try:
            cluster.client.wait_for_workers(1, WORKER_SECONDS)
        except WorkerStartTimeoutError as error:
            raise InputError(f"the Dask scheduler in {ADDRESS} has no workers") from error
        except (OSError, ValueError) as error:
            raise InputError(f"the Dask scheduler in {ADDRESS} does not answer: {error}") from error
        yield cluster


def for_a_worker(work: Callable[[], Any]) -> Callable[[], Done]:
    code = _code_hash()

    def run() -> Done:
        if _code_hash() != code:
            raise InputError("a Dask worker has other inarow code: install this one and restart it")
        start = time.thread_time()
        return Done(work(), time.thread_time() - start)

    return run


@cache
def _code_hash() -> str:
    files = sorted(Path(inarow.__file__).parent.rglob("*.py"))
    return hashlib.sha256("\0".join(f.read_text("utf-8") for f in files).encode()).hexdigest()
