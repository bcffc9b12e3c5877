"""`inarow retrain`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout

from inarow.cli.options import add_json
from inarow.support.project import project_root
from inarow_pipelines.commands.promote import REJECTED, show_decisions


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = f"exit status: 0 promoted, {REJECTED} rejected, 2 bad input"
    parser.add_argument("--method", default="self_play", help="(default: self_play)")
    parser.add_argument("--preset", help="to train with (default: the one in params.yaml)")
    parser.add_argument("--seed", type=int, help="(default: a fresh one)")
    add_json(parser)


def run(given: Namespace) -> None:
    from inarow_pipelines.retrain import retrain

    os.chdir(project_root())  # the settings name files from there
    with redirect_stdout(sys.stderr):  # standard output is for the decision
        evidence = retrain(given.method, given.preset, given.seed)
    show_decisions([evidence], given.json, installed=True)
