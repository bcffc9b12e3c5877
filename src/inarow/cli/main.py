"""The `inarow` command.

Each subcommand is the module of its name, with `add_arguments(parser)` and `run(arguments)`. Only
the chosen one is imported, and it imports what is slow inside `run`, so that help is instant.
"""

import argparse
import sys
from importlib import import_module

import inarow
from inarow.support.errors import heed_ctrl_c, run_command

COMMANDS = {
    "init": "start a project in this folder",
    "play": "play a game, in the terminal or a browser",
    "match": "play a match over paired openings",
    "analyze": "rate each move of a position",
    "exam": "count a player's mistakes against perfect play",
    "engine": "play five in a row for a Gomocup manager, such as Piskvork",
    "sweep": "search for better settings",
    "promote": "decide whether a model replaces the champion",
    "retrain": "train on from the champion, and put the result to the gate",
    "study": "run a published experiment",
    "export": "write a model as ONNX and Keras files, with a model card",
    "ui": "browse runs and models in MLflow",
}
# These live with the flows and servers that they start, which the library knows nothing of.
OF_PIPELINES = ("sweep", "promote", "retrain", "study", "ui")


def main(argv: list[str] | None = None) -> None:
    heed_ctrl_c()
    words = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="inarow",
        description="Play, compare and promote players. `dvc repro` trains.",
    )
    parser.add_argument("--version", action="version", version=f"inarow {inarow.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        if words[:1] == [name]:
            package = "inarow_pipelines.commands" if name in OF_PIPELINES else "inarow.cli"
            module = import_module(f"{package}.{name}")
            module.add_arguments(command)
    arguments = parser.parse_args(words)
    run_command(lambda: module.run(arguments))
