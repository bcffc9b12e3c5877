"""Time and memory of `dvc repro` on many times the default games, a default's worth at a time.

Run `python -m benchmarks.growth`. It works in a temporary project, with Prefect and MLflow on.
"""

import argparse
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from ruamel.yaml import YAML

from inarow.cli.init import start_project
from inarow.data.runs import Run

METHOD = "self_play"


def memory_by_time(stage: str, folder: Path) -> dict[float, int]:
    """The bytes that all processes of the command hold, every second."""
    held = {}
    with psutil.Popen(["dvc", "repro", "--quiet", stage], cwd=folder) as dvc:
        while dvc.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [dvc, *dvc.children(recursive=True)]
                held[time.time()] = sum(process.memory_info().rss for process in family)
            time.sleep(1)
    if dvc.returncode:
        raise subprocess.CalledProcessError(dvc.returncode, stage)
    return held


def measure(times: int, folder: Path) -> None:
    list(start_project(folder))
    params = YAML().load(folder / "params.yaml")
    default = params["training"]["generations"]
    params["methods"] = {METHOD: {"generations": times * default}}
    YAML().dump(params, folder / "params.yaml")

    held = memory_by_time(f"train@{METHOD}", folder)
    run = Run(folder, METHOD, params["seeds"][0])
    generations = run.history().generations
    start = run.history_file.stat().st_mtime - generations[-1].wall_seconds
    print("games      minutes  CPU s of these  peak GB")
    for before, after in zip(generations[::default], generations[default::default], strict=False):
        peak = max(size for moment, size in held.items() if moment <= start + after.wall_seconds)
        spent = after.cpu_seconds - before.cpu_seconds
        print(f"{after.games:<10,} {after.wall_seconds / 60:7.1f} {spent:15.0f} {peak / 1e9:8.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=10)
    with TemporaryDirectory() as temporary:
        measure(parser.parse_args().times, Path(temporary))
