"""Running a sweep's trainings side by side: each in a process of its own, or on the cluster."""

import contextvars
import multiprocessing
import signal
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from functools import partial

from inarow.support.jobs import Job, Runner
from inarow.support.processes import end_with, label_of
from inarow.sweep.attempt import Attempt, Outcome
from inarow.sweep.ledger import BEAT_SECONDS
from inarow_pipelines.cluster import cluster_address


class Worker:
    """Its process lasts from one training to the next, so TensorFlow and kernels load once."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._pool = runner, _new_pool()

    def run(self, name: str, attempt: Attempt) -> Outcome:
        job = (
            Job(name, attempt, repeatable=False, portable=True)
            if cluster_address()
            else Job(name, partial(self._run_here, attempt), repeatable=False)
        )
        (outcome,) = self._runner([job])
        return outcome

    def _run_here(self, attempt: Attempt) -> Outcome:
        try:
            return self._pool.submit(attempt).result()
        except BrokenProcessPool:
            self._pool = _new_pool()
            return Outcome(state="fail", reason="its process died, perhaps for lack of memory")


def drive(
    workers: list[Worker], work: Callable[[Worker], None], beat: Callable[[], object] = tuple
) -> None:
    """Calls `work` with each worker on a thread of its own, and `beat` now and then meanwhile."""

    def settle(future: Future, worker: Worker) -> None:
        try:
            work(worker)
            future.set_result(None)
        except BaseException as error:
            future.set_exception(error)

    pending: set[Future] = {Future() for _ in workers}
    for future, worker in zip(pending, workers, strict=True):
        # Daemons, so that Ctrl-C need not wait for them. The context carries Prefect's flow.
        arguments = settle, future, worker
        threading.Thread(target=contextvars.copy_context().run, args=arguments, daemon=True).start()
    while pending:
        done, pending = wait(pending, BEAT_SECONDS, FIRST_EXCEPTION)
        for future in done:
            future.result()
        beat()


def end_workers() -> None:
    for process in multiprocessing.active_children():
        process.kill()


def _new_pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare, (label_of(),))


def _prepare(parent: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C must not look like a failed trial
    end_with(parent)
