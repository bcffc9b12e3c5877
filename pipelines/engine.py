"""Running a stage as a Prefect flow."""

import gc
import os
from collections.abc import Callable
from typing import Any

from inarow.support.errors import InputError, run_command
from inarow.support.jobs import Runner, worker_count
from inarow.support.processes import OWNER, end_with, has_ended, label_of
from inarow_pipelines.cluster import open_cluster
from inarow_pipelines.server import command_label, local_server_url

# Prefect prints a traceback for every failure, and ours are reported once, as the stage ends.
QUIET = {"PREFECT_LOGGING_LEVEL": "CRITICAL", "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL"}

Body = Callable[[Runner], None]


class _StaysHere:
    """Prefect sends the flow along with each task, but workers need nothing that it holds."""

    def __init__(self, body: Body | None = None) -> None:
        self.body: Any = body

    def __reduce__(self) -> tuple[type, tuple]:
        return _StaysHere, ()


def run_stage(
    name: str,
    body: Body,
    run_name: str = "",
    prepare: Callable[[], object] = tuple,
    threads: int | None = None,
) -> None:
    """Runs `body` inside a flow, with a runner that turns jobs into tasks.

    `prepare` runs first, while the server is still starting on another core.
    """
    end_with(command_label())
    os.environ.update(QUIET | dict(os.environ))
    import httpx
    from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

    def run() -> None:
        url = get_current_settings().api.url or local_server_url()
        with temporary_settings({PREFECT_API_URL: url}):
            prepare()
            _check_server()
            try:
                _close_killed_runs()
                _run_flow(name, run_name or name, body, threads or worker_count())
            except httpx.HTTPError as error:
                reason = str(error).partition(" - ")[0]
                raise InputError(f"Prefect is gone, or its disk is full: {reason}") from error

    run_command(run)
    gc.freeze()  # spares the exit its last sweeps


def _run_flow(name: str, run_name: str, body: Body, threads: int) -> None:
    from prefect import flow, tags
    from prefect.task_runners import ThreadPoolTaskRunner

    from inarow_pipelines.tasks import TaskRunner

    pool: Any = ThreadPoolTaskRunner(max_workers=threads)
    held = _StaysHere(body)

    @flow(name=name, flow_run_name=run_name, task_runner=pool, persist_result=False)
    def stage() -> None:
        with open_cluster() as cluster:
            runner = TaskRunner(threads, cluster)
            try:
                held.body(runner)
            finally:
                runner.stop()
            runner.wait_until_recorded()

    with tags(f"{OWNER} {label_of()}"):
        stage()


def _check_server() -> None:
    from prefect import get_client

    with get_client(sync_client=True) as client:
        if problem := client.api_healthcheck():
            raise InputError(
                f"the Prefect server does not answer ({problem}): check PREFECT_API_URL"
            )


def _close_killed_runs() -> None:
    """A killed process cannot say that it has stopped, so the next one says it."""
    from prefect import get_client

    unfinished = {"state": {"type": {"any_": ["PENDING", "RUNNING"]}}}
    crashed = {"state": {"type": "CRASHED", "message": "Its process was killed."}, "force": True}
    with get_client(sync_client=True) as client:
        for kind in ("flow_runs", "task_runs"):
            for run in client.request("POST", f"/{kind}/filter", json={kind: unfinished}).json():  # type: ignore[arg-type]
                owners = [tag.removeprefix(OWNER) for tag in run["tags"] if tag.startswith(OWNER)]
                if owners and has_ended(owners[0].strip()):
                    client.request("POST", f"/{kind}/{run['id']}/set_state", json=crashed)  # type: ignore[arg-type]
