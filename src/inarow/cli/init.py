"""`inarow init`."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from inarow.scaffold import start_project


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="(default: this one)")
    parser.epilog = "Files that exist already are left as they are."


def run(given: Namespace) -> None:
    for line in start_project(given.folder):
        print(line)
    print(
        "\nNext, `dvc repro` trains. For a quick trial, first set `preset: smoke` in params.yaml."
    )
    scripts = Path(sys.executable).parent
    if Path(shutil.which("python") or "").parent != scripts:
        print(f"The stages call `python`, so first activate the environment in {scripts.parent}.")
