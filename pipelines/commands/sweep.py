"""`inarow sweep`."""

import os
import sys
from argparse import ArgumentParser, Namespace

from inarow.cli.options import add_json
from inarow.support.errors import InputError
from inarow.support.project import project_root

STORAGE = "INAROW_SWEEP_STORAGE"
TRIALS, MOST_TRIALS, MOST_WORKERS = 40, 10_000, 256
NOT_CONFIRMED = 3


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The search space and each trial's budget are under `sweep` in params.yaml."
    parser.add_argument("--method", help="(default: sweep.method in params.yaml)")
    parser.add_argument(
        "--trials", type=int, help=f"run until the study has this many (default: {TRIALS})"
    )
    parser.add_argument(
        "--workers", type=int, help="trials at once (default: what cores and memory allow)"
    )
    parser.add_argument(
        "--storage",
        default=os.environ.get(STORAGE),
        help=f"a PostgreSQL URL (default: {STORAGE}, or else sweeps/sweeps.db)",
    )
    parser.add_argument(
        "--apply",
        action="store_true",
        help="confirm the best trial at full size, and if it holds, write it to params.yaml",
    )
    add_json(parser)


def run(given: Namespace) -> None:
    for name, most in (("trials", MOST_TRIALS), ("workers", MOST_WORKERS)):
        if (value := getattr(given, name)) is not None and not 1 <= value <= most:
            raise InputError(f"--{name} must be from 1 to {most:,}, not {value}")

    from pydantic import SecretStr

    from inarow.sweep.confirm import Confirmation
    from inarow_pipelines.sweep import sweep

    os.chdir(project_root())  # the settings name models from there
    trials = TRIALS if given.trials is None and not given.apply else given.trials
    storage = SecretStr(given.storage) if given.storage else None
    result = sweep(given.method, trials, given.workers, given.apply, storage)
    print(result.model_dump_json() if given.json else result)
    if isinstance(result, Confirmation) and not result.confirmed:
        sys.exit(NOT_CONFIRMED)
