"""What all flows share: a server to report to, tasks for the library's jobs, and a summary."""

import gc
import logging
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

import httpx
from prefect import Flow, Task, get_client, get_run_logger, tags
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.context import FlowRunContext
from prefect.events.worker import EventsWorker
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings
from prefect.task_runners import ThreadPoolTaskRunner

from inarow.support.errors import InputError, as_code_block
from inarow.support.jobs import CPU_CLOCK, Job, Runner, run_in_threads, worker_count
from inarow.support.processes import OWNER, has_ended, label_of
from inarow_pipelines.runtime.cluster import for_a_worker, open_cluster
from inarow_pipelines.runtime.server import await_server, bypass_proxies, start_server

# Results wait in memory until their turn, and Ctrl-C waits for the jobs that have started.
QUEUED_PER_WORKER = 16

bypass_proxies()


class ProjectFlow(Flow):
    """With no server configured, Prefect would start one on the user's own database."""

    def __call__(self, *arguments: Any, **parameters: Any) -> Any:
        if FlowRunContext.get():
            return super().__call__(*arguments, **parameters)
        with _session():
            return super().__call__(*arguments, **parameters)

    def serve(self, *arguments: Any, **options: Any) -> None:
        if not get_current_settings().api.url:
            raise InputError(
                "a schedule needs a lasting server: run `inarow ui --prefect`, and set "
                "PREFECT_API_URL to http://127.0.0.1:4200/api"
            )
        super().serve(*arguments, **options)


def flow(run_name: str | None = None) -> Callable[[Callable], ProjectFlow]:
    """As Prefect's own decorator. `run_name` may name parameters in braces."""
    return lambda function: ProjectFlow(
        function, name=function.__name__, flow_run_name=run_name, persist_result=False
    )


@contextmanager
def tasks(threads: int | None = None, is_local: bool = False) -> Iterator[Runner]:
    """A runner that makes a task of each job: on a thread here, or on a Dask cluster if named."""
    if not FlowRunContext.get():  # as when a test calls the flow's `fn`
        yield run_in_threads
        return
    gc.freeze()  # the libraries are loaded now, and each sweep over them stalls for seconds
    threads = threads or worker_count()
    pool: Any = ThreadPoolTaskRunner(max_workers=threads)
    with pool, nullcontext() if is_local else open_cluster() as cluster:
        workers = threads + (sum(cluster.client.nthreads().values()) if cluster else 0)

        def run(jobs: Sequence[Job]) -> Iterator[Any]:
            started: deque[Callable[[], Any]] = deque()
            for job in jobs:
                is_remote = job.portable and cluster
                started.append(_start_there(cluster, job) if is_remote else _start_here(pool, job))
                if len(started) > QUEUED_PER_WORKER * workers:
                    yield started.popleft()()
            while started:
                yield started.popleft()()

        yield run


def log(text: str) -> None:
    """On the flow's page alone."""
    if FlowRunContext.get():
        get_run_logger().info("%s", text)


def summarize(text: str, shown: bool = True) -> None:
    """Puts the flow's result on its page, as a log line and an artifact, and in the terminal."""
    if shown:
        print(text)
    log(text)
    if running := FlowRunContext.get():
        name = running.flow.name if running.flow else "flow"
        create_markdown_artifact(as_code_block(text), key=f"{name.replace('_', '-')}-summary")


@contextmanager
def _session() -> Iterator[None]:
    if "PREFECT_LOGGING_LEVEL" not in os.environ:
        # Logs still reach the server. A failure is reported once, by whoever called the flow.
        for logger in map(logging.getLogger, ("prefect", "prefect._internal", "EventsWorker")):
            logger.propagate, logger.handlers = False, [logging.NullHandler()]
        logging.getLogger("prefect.task_runs").setLevel(logging.WARNING)  # no line for each success
    if not (url := get_current_settings().api.url):
        await_server(url := start_server())
    with temporary_settings({PREFECT_API_URL: url}), tags(f"{OWNER} {label_of()}"):
        with get_client(sync_client=True) as client:
            if problem := client.api_healthcheck():
                raise InputError(f"the Prefect server at {url} does not answer: {problem}")
        try:
            _close_killed_runs()
            yield
        except httpx.HTTPError as error:
            reason = str(error).partition(" - ")[0]
            raise InputError(f"Prefect is gone, or its disk is full: {reason}") from error
        finally:
            EventsWorker.drain_all(timeout=30)  # the tasks' records, which an exit would drop


def _close_killed_runs() -> None:
    """A killed process cannot say that it has stopped, so the next one says it."""
    unfinished = {"state": {"type": {"any_": ["PENDING", "RUNNING"]}}}
    crashed = {"state": {"type": "CRASHED", "message": "Its process was killed."}, "force": True}
    client: Any
    with get_client(sync_client=True) as client:
        post = partial(client.request, "POST")
        for run in post("/flow_runs/filter", json={"flow_runs": unfinished}).json():
            owners = [tag.removeprefix(OWNER) for tag in run["tags"] if tag.startswith(OWNER)]
            if owners and has_ended(owners[0].strip()):
                query = {"flow_runs": {"id": {"any_": [run["id"]]}}, "task_runs": unfinished}
                for task in post("/task_runs/filter", json=query).json():
                    post(f"/task_runs/{task['id']}/set_state", json=crashed)
                post(f"/flow_runs/{run['id']}/set_state", json=crashed)


def _start_here(pool: Any, job: Job) -> Callable[[], Any]:
    # The result travels beside Prefect, which would otherwise inspect it and keep it alive.
    results: list[Any] = []
    future = pool.submit(_task(job, lambda: results.append(job.work())), {})

    def wait() -> Any:
        future.result()
        return results.pop()

    return wait


def _start_there(cluster: Any, job: Job) -> Callable[[], Any]:
    future = cluster.submit(_task(job, for_a_worker(job.work)), {})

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
