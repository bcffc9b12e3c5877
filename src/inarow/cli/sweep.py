"""`inarow sweep`."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from inarow.cli.options import add_json
from inarow.support.errors import InputError, redact
from inarow.support.jobs import worker_count

if TYPE_CHECKING:
    from inarow.sweep.confirm import Confirmation
    from inarow.sweep.sweep import Sweep

STORAGE = "INAROW_SWEEP_STORAGE"
TRIALS, MOST_TRIALS, MOST_WORKERS = 40, 10_000, 256
NOT_CONFIRMED = 3


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The search space and each trial's budget are under `sweep` in params.yaml."
    parser.add_argument("--method", help="(default: sweep.method in params.yaml)")
    parser.add_argument(
        "--trials", type=int, help=f"run until the study has this many (default: {TRIALS})"
    )
    parser.add_argument("--workers", type=int, help="trials at once (default: one for each core)")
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
    workers = worker_count() if given.workers is None else given.workers
    trials = TRIALS if given.trials is None else given.trials
    for name, value, most in (("trials", trials, MOST_TRIALS), ("workers", workers, MOST_WORKERS)):
        if not 1 <= value <= most:
            raise InputError(f"--{name} must be from 1 to {most:,}, not {value}")

    from inarow.settings.params import PARAMS, load_settings
    from inarow.support.project import project_root
    from inarow.sweep.apply import apply_changes
    from inarow.sweep.sweep import Sweep
    from inarow_pipelines.sweep import run_sweep

    os.chdir(project_root())  # the settings name models from there
    settings = load_settings()
    sweep = Sweep(settings, given.method or settings.sweep.method, project_root(), given.storage)
    if given.apply and given.trials is None:
        trials = 0
        sweep.best()  # fails before anything starts, if there is none
    confirmation = run_sweep(sweep, trials, workers, given.apply)
    if confirmation is None:
        _show_study(sweep, given.json)
        return
    if confirmation.confirmed:
        apply_changes(PARAMS, sweep.method, confirmation.changes)
    print(confirmation.model_dump_json() if given.json else _describe(confirmation))
    sys.exit(0 if confirmation.confirmed else NOT_CONFIRMED)


def _show_study(sweep: "Sweep", as_json: bool) -> None:
    best, states = sweep.best(), [trial.state.name.lower() for trial in sweep.ledger.finished()]
    counts = {state: states.count(state) for state in ("complete", "pruned", "fail")}
    if as_json:
        found = {"trial": best.number, "loss": best.value, "changes": sweep.changes(best)}
        print(json.dumps({"study": sweep.name, "trials": counts, "best": found}))
        return
    print("{}: {complete} complete, {pruned} pruned, {fail} failed".format(sweep.name, **counts))
    print(f"Trial {best.number} is best, and loses {best.value:.2%} in validation, with")
    for key, value in sweep.changes(best).items():
        print(f"  {key}: {value} (now {sweep.space.current.values()[key]})")
    print("`inarow sweep --apply` confirms that at full size, and writes it to params.yaml.")
    print(redact(f"Browse with `inarow ui`, or `optuna-dashboard '{sweep.ledger.url}'`."))


def _describe(result: "Confirmation") -> str:
    low, high = result.gain_interval
    sides = {"current settings": result.current, f"trial {result.trial}": result.best}
    lines = [f"{result.measure} on the test split, over {len(result.best.by_seed)} fresh seeds:"]
    lines += [
        f"  {name:18}{side.loss:6.2%} after {side.cpu_seconds:.0f} CPU seconds"
        for name, side in sides.items()
    ]
    lines.append(f"  the gain's 95% interval is {100 * low:.2f} to {100 * high:.2f} points")
    if not result.confirmed:
        return "\n".join([*lines, "That is no clear gain, so params.yaml stays as it is."])
    changes = (f"  {key}: {value}" for key, value in result.changes.items())
    return "\n".join([*lines, "Confirmed. params.yaml now has", *changes])
