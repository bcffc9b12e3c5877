"""Running a sweep's trainings side by side: each in a process of its own, or on the cluster."""

import contextvars
import multiprocessing
import signal
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from functools import partial

from inarow.support.errors import InputError
from inarow.support.jobs import Job, Runner
from inarow.support.processes import end_with, label_of
from inarow.sweep.trial import Outcome, TrialError, TrialTraining
from inarow_pipelines.runtime.cluster import cluster_address

DIED = "its process died, perhaps for lack of memory"
LAST_WORDS_SECONDS = 3  # for a stopped trial to be queued again

Train = Callable[[str, TrialTraining], Outcome]  # runs it as a task of that name


class WorkerLostError(InputError):
    """A process was killed beside others. It is not replaced, so that they have more memory."""


class Workers:
    """Each process lasts from one training to the next, so TensorFlow and kernels load once."""

    def __init__(self, size: int, runner: Runner) -> None:
        self._pools, self._runner = {number: _new_pool() for number in range(size)}, runner
        self._lock, self._is_stopping = threading.Lock(), False
        self._others = multiprocessing.active_children()  # the caller's own

    def repeat(self, step: Callable[[Train], bool]) -> None:
        """Each worker calls `step` on a thread of its own, for as long as that says to go on."""

        def work(future: Future, number: int) -> None:
            try:
                while not self._is_stopping and step(partial(self._train, number)):
                    pass
                future.set_result(None)
            except WorkerLostError:
                future.set_result(None)
            except BaseException as error:
                future.set_exception(error)

        futures: list[Future] = [Future() for _ in self._pools]
        for arguments in zip(futures, list(self._pools), strict=True):
            # Daemons, so that Ctrl-C need not wait for them. The context carries Prefect's flow.
            target = partial(contextvars.copy_context().run, work, *arguments)
            threading.Thread(target=target, daemon=True).start()
        try:
            for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                future.result()
        except BaseException:
            self.stop()
            wait(futures, LAST_WORDS_SECONDS)
            raise

    def stop(self) -> None:
        self._is_stopping = True
        for process in multiprocessing.active_children():
            if process not in self._others:
                process.kill()
        for pool in list(self._pools.values()):
            pool.shutdown(cancel_futures=True)  # or Python would warn of its locks at exit

    def _train(self, number: int, name: str, training: TrialTraining) -> Outcome:
        work = training if cluster_address() else partial(self._run_here, number, training)
        (outcome,) = self._runner([Job(name, work, repeatable=False, portable=work is training)])
        return outcome

    def _run_here(self, number: int, training: TrialTraining) -> Outcome:
        try:
            return self._pools[number].submit(training).result()
        except BrokenProcessPool as error:
            with self._lock:
                if self._is_stopping or len(self._pools) > 1:
                    del self._pools[number]
                    raise WorkerLostError(f"{DIED}, so it will run again") from error
                self._pools[number] = _new_pool()
            raise TrialError(DIED) from error


def _new_pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare, (label_of(),))


def _prepare(parent: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C must not look like a failed trial
    end_with(parent)
