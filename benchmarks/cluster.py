"""What a shard of the default self-play costs on a Dask cluster: `python -m benchmarks.cluster`."""

import os
import pickle
import time
from contextlib import chdir
from tempfile import TemporaryDirectory

from distributed import LocalCluster

from inarow.game.rules import CONNECT_FOUR
from inarow.network.model import CHAMPION, find_model, read_card
from inarow.settings.schema import TrainingSettings
from inarow.support.jobs import CPU_CLOCK
from inarow.training.learner import make_learner
from inarow.training.sources import PlayedGames
from inarow_pipelines.runtime.cluster import ADDRESS
from inarow_pipelines.runtime.flows import flow, tasks

SHARDS = 8


@flow()
def benchmark() -> None:
    """One shard at a time, so that all waiting beyond the worker's CPU time is overhead."""
    champion = find_model(CONNECT_FOUR, CHAMPION)
    settings = TrainingSettings(layers=read_card(champion).settings["layers"])
    learner = make_learner(CONNECT_FOUR, settings, 0)
    learner.start_from(champion)
    job = PlayedGames(CONNECT_FOUR, settings, 0, find_model).jobs(1, learner.player)[0]
    with tasks() as runner:
        learner.take_in(*runner([job]))
        learner.fit(1, 2)  # the first shard and the first fit are slower than the rest
        before = time.perf_counter(), time.process_time(), CPU_CLOCK.elsewhere
        for _ in range(SHARDS):
            (games,) = runner([job])
        after = time.perf_counter(), time.process_time(), CPU_CLOCK.elsewhere
    wall, here, there = ((b - a) / SHARDS for a, b in zip(before, after, strict=True))
    start = time.process_time()
    learner.take_in(games)
    learner.fit(2, 2)
    print(f"playing a shard, on the worker      {there:.3f} CPU s")
    print(f"waiting beyond that                 {wall - there:.3f} s")
    print(f"the flow's and scheduler's share    {here:.3f} CPU s")
    sent, received = (len(pickle.dumps(data)) / 1e6 for data in (job.work, games))
    print(f"sent, and received                  {sent:.2f} MB, {received:.2f} MB")
    print(f"fitting a generation, here          {time.process_time() - start:.2f} CPU s")


if __name__ == "__main__":
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:
        os.environ[ADDRESS] = cluster.scheduler_address
        with TemporaryDirectory(ignore_cleanup_errors=True) as project, chdir(project):
            benchmark()
