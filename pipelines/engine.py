"""Running a stage as a Prefect flow, with each job as a task."""

import gc
import os
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from inarow.errors import InputError, run_command
from inarow.jobs import Job, Runner, worker_count
from inarow_pipelines.server import local_server_url

RECORDING_SECONDS = 30
# Prefect prints a traceback for every failure, and ours are reported once, as the stage ends.
QUIET = {"PREFECT_LOGGING_LEVEL": "CRITICAL", "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL"}

Body = Callable[[Runner], None]


def run_stage(
    name: str, body: Body, run_name: str = "", prepare: Callable[[], object] = tuple
) -> None:
    """Runs `body` inside a flow, with a runner that turns jobs into tasks.

    `prepare` runs first, while the server is still starting on another core.
    """
    os.environ.update(QUIET | dict(os.environ))
    from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

    def run() -> None:
        url = get_current_settings().api.url or local_server_url()
        with temporary_settings({PREFECT_API_URL: url}):
            prepare()
            _check_server()
            _run_flow(name, run_name or name, body)

    run_command(run)
    gc.freeze()  # spares the exit its last sweeps


def _run_flow(name: str, run_name: str, body: Body) -> None:
    from prefect import flow
    from prefect.task_runners import ThreadPoolTaskRunner

    pool: Any = ThreadPoolTaskRunner(max_workers=worker_count())

    @flow(name=name, flow_run_name=run_name, task_runner=pool, persist_result=False)
    def stage() -> None:
        runner = TaskRunner()
        body(runner)
        runner.wait_until_recorded()

    stage()


class TaskRunner:
    def __init__(self) -> None:
        self._submitted = 0

    def __call__(self, jobs: Sequence[Job]) -> Iterator[Any]:
        from prefect import Task
        from prefect.cache_policies import NO_CACHE

        # Results travel beside Prefect, which would otherwise inspect them and keep them alive.
        results: dict[int, Any] = {}

        def keep(number: int, job: Job) -> Callable[[], None]:
            return lambda: results.__setitem__(number, job.work())

        futures = [
            Task(
                keep(number, job),
                name=job.name.split()[0],
                task_run_name=job.name.replace("{", "{{").replace("}", "}}"),
                cache_policy=NO_CACHE,
                persist_result=False,
                retries=1 if job.repeatable else 0,
                retry_condition_fn=_is_worth_retrying,
            ).submit()
            for number, job in enumerate(jobs)
        ]
        self._submitted += len(futures)
        while futures:
            futures.pop(0).result()
            yield results.pop(len(jobs) - len(futures) - 1)

    def wait_until_recorded(self) -> None:
        """Task records reach the server late, and would be lost if the process ended first."""
        from prefect import get_client
        from prefect.runtime import flow_run

        query = {
            "flow_runs": {"id": {"any_": [flow_run.id]}},
            "task_runs": {"state": {"type": {"any_": ["COMPLETED"]}}},
        }
        deadline = time.monotonic() + RECORDING_SECONDS
        with get_client(sync_client=True) as client:
            while time.monotonic() < deadline:
                if client.request("POST", "/task_runs/count", json=query).json() >= self._submitted:
                    return
                time.sleep(0.1)


def _is_worth_retrying(task: Any, task_run: Any, state: Any) -> bool:
    return not isinstance(state.data, InputError)


def _check_server() -> None:
    from prefect import get_client

    with get_client(sync_client=True) as client:
        if problem := client.api_healthcheck():
            raise InputError(
                f"the Prefect server does not answer ({problem}): check PREFECT_API_URL"
            )
