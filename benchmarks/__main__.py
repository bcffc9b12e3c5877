"""Prints our speed beside other programs' as a Markdown table. It needs the `peers` group."""

import argparse
from importlib import import_module
from pathlib import Path

from benchmarks.rows import Row

BENCHMARKS = ("solver", "mcts", "self_play")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("benchmark", nargs="?", choices=BENCHMARKS, help="by default, all")
    parser.add_argument(
        "--positions",
        nargs="+",
        type=Path,
        default=[],
        metavar="FILE",
        help="what the solvers solve, in Pons's format; by default, seeded random openings",
    )
    arguments = parser.parse_args()
    for file in arguments.positions:
        if not file.is_file():
            parser.error(f"{file} is not a file")

    print("| task | unit | inarow | peer | peer's figure | ratio |")
    print("|---|---|--:|---|--:|--:|")
    for name in [arguments.benchmark] if arguments.benchmark else BENCHMARKS:
        # Imported late, so that each benchmark needs only its own peer.
        measure = import_module(f"benchmarks.{name}").measure
        for row in measure(arguments.positions) if name == "solver" else measure():
            print(_format_row(row), flush=True)


def _format_row(row: Row) -> str:
    ours, theirs = (f"{rate:,.{0 if rate >= 100 else 1}f}" for rate in (row.ours, row.theirs))
    ratio = row.ours / row.theirs
    return f"| {row.task} | {row.unit} | {ours} | {row.peer} | {theirs} | {ratio:.1f}x |"


if __name__ == "__main__":
    main()
