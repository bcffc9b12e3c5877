"""Running a stage as a Prefect flow, with each job as a task."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from inarow.errors import InputError, run_command
from inarow.jobs import Job, Runner, worker_count

RECORDING_SECONDS = 30
# Prefect prints a traceback for every failure, and ours are reported once, as the stage ends.
QUIET = {"PREFECT_LOGGING_LEVEL": "CRITICAL", "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL"}
LEAN_SERVER = {
    "PREFECT_UI_ENABLED": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "100",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_READ_BATCH_SIZE": "100",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "0.5",
}


def run_stage(
    name: str, body: Callable[[Runner], None], run_name: str = "", preload: str = ""
) -> None:
    """Calls `body` inside a flow, with a runner that turns jobs into tasks.

    `preload` names a slow module, to import while the server starts on another core.
    """

    def serve_and_run() -> None:
        with _server():
            if preload:
                import_module(preload)
            _check_server()
            _run_flow(name, run_name or name, body)

    run_command(serve_and_run)


@contextmanager
def _server() -> Iterator[None]:
    """Uses the server that the user has configured, or else starts one in the background."""
    os.environ.update(QUIET | dict(os.environ))
    from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

    if get_current_settings().api.url:
        yield
        return
    # Listening before the server is up makes early requests wait, instead of fail.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
        server = subprocess.Popen(
            [sys.executable, "-m", "inarow_pipelines.server", str(listener.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=LEAN_SERVER | dict(os.environ),
            start_new_session=True,  # so that it can still record a Ctrl-C
        )
    with server, temporary_settings({PREFECT_API_URL: url}):
        yield


def _run_flow(name: str, run_name: str, body: Callable[[Runner], None]) -> None:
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
