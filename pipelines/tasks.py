"""The `Runner` that turns each job into a Prefect task."""

import gc
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from prefect import Task, get_client
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run

from inarow.support.errors import InputError
from inarow.support.jobs import CPU_CLOCK, Job
from inarow_pipelines.cluster import for_a_worker

RECORDING_SECONDS = 30
# Results wait in memory until their turn, and Ctrl-C waits for the jobs that have started.
QUEUED_PER_WORKER = 16


class TaskRunner:
    def __init__(self, threads: int, cluster: Any) -> None:
        self._cluster, self._done, self._stopped = cluster, 0, False
        self._workers = threads + (sum(cluster.client.nthreads().values()) if cluster else 0)

    def __call__(self, jobs: Sequence[Job]) -> Iterator[Any]:
        if not self._done:
            gc.freeze()  # the libraries are loaded now, and each sweep over them stalls for seconds
        started: deque[Callable[[], Any]] = deque()
        for job in jobs:
            start = self._start_on_cluster if job.portable and self._cluster else self._start_here
            started.append(start(job))
            if len(started) > QUEUED_PER_WORKER * self._workers:
                yield self._finish(started.popleft())
        while started:
            yield self._finish(started.popleft())

    def stop(self) -> None:
        """Jobs that still wait for a thread are dropped."""
        self._stopped = True

    def wait_until_recorded(self) -> None:
        """Task records reach the server late, and would be lost if the process ended first."""
        query = {
            "flow_runs": {"id": {"any_": [flow_run.id]}},
            "task_runs": {"state": {"type": {"any_": ["COMPLETED"]}}},
        }
        deadline = time.monotonic() + RECORDING_SECONDS
        with get_client(sync_client=True) as client:
            while time.monotonic() < deadline:
                if client.request("POST", "/task_runs/count", json=query).json() >= self._done:
                    return
                time.sleep(0.1)

    def _finish(self, wait: Callable[[], Any]) -> Any:
        result = wait()
        self._done += 1
        return result

    def _start_here(self, job: Job) -> Callable[[], Any]:
        # The result travels beside Prefect, which would otherwise inspect it and keep it alive.
        results = []

        def work() -> None:
            if self._stopped:
                raise InputError("the flow has stopped")
            results.append(job.work())

        future = _task(job, work).submit()

        def wait() -> Any:
            future.result()
            return results.pop()

        return wait

    def _start_on_cluster(self, job: Job) -> Callable[[], Any]:
        future = self._cluster.submit(_task(job, for_a_worker(job.work)), {})

        def wait() -> Any:
            done = future.result()
            CPU_CLOCK.elsewhere += done.cpu_seconds
            return done.result

        return wait


def _task(job: Job, work: Callable[[], Any]) -> Task:
    return Task(
        work,
        name=job.name.split()[0],
        task_run_name=job.name.replace("{", "{{").replace("}", "}}"),
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=1 if job.repeatable else 0,
        retry_condition_fn=_is_worth_retrying,
    )


def _is_worth_retrying(task: Any, task_run: Any, state: Any) -> bool:
    return not isinstance(state.data, InputError)
