"""What a shard of the default self-play costs on a Dask cluster: `python -m benchmarks.cluster`."""

import os
import pickle
import time

from distributed import LocalCluster

from inarow.game.rules import CONNECT_FOUR
from inarow.network.model import CHAMPION, find_model
from inarow.settings.schema import TrainingSettings
from inarow.support.jobs import CPU_CLOCK, Job, Runner
from inarow_pipelines.engine import run_stage
from inarow_pipelines.runtime.cluster import ADDRESS

SHARDS = 8


def measure(runner: Runner) -> None:
    """One shard at a time, so that all waiting beyond the worker's CPU time is overhead."""
    from inarow.training.loop import Training

    training = Training(
        CONNECT_FOUR, TrainingSettings(init_from=CHAMPION), "benchmark", 0, find_model
    )
    training.start(runner)
    training.step(runner)  # the first fit is slower than the rest
    job: Job = training.source.jobs(1, training.learner.player)[0]
    before = time.perf_counter(), time.process_time(), CPU_CLOCK.elsewhere
    for _ in range(SHARDS):
        (games,) = runner([job])
    after = time.perf_counter(), time.process_time(), CPU_CLOCK.elsewhere
    wall, here, there = ((b - a) / SHARDS for a, b in zip(before, after, strict=True))
    training.last, start = 2, time.process_time()
    training.step(runner)
    print(f"playing a shard, on the worker      {there:.3f} CPU s")
    print(f"waiting beyond that                 {wall - there:.3f} s")
    print(f"the flow's and scheduler's share    {here:.3f} CPU s")
    sent, received = (len(pickle.dumps(data)) / 1e6 for data in (job.work, games))
    print(f"sent, and received                  {sent:.2f} MB, {received:.2f} MB")
    print(f"fitting a generation, here          {time.process_time() - start:.2f} CPU s")


if __name__ == "__main__":
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        os.environ[ADDRESS] = cluster.scheduler_address
        run_stage("benchmark", measure)
