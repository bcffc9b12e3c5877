"""`inarow export`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inarow.cli.options import add_game, chosen_game


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model",
        nargs="?",
        default="champion",
        help="a model folder or an MLflow URI (default: the champion)",
    )
    parser.add_argument("--out", type=Path, default=Path("export"), help="(default: export)")
    add_game(parser)
    parser.epilog = "It replaces an earlier export, but no file that it did not write itself."


def run(given: Namespace) -> None:
    from inarow.game.rules import rules_of
    from inarow.interop.export import export_model
    from inarow.tracking.store import locate_model

    for file in export_model(locate_model(rules_of(chosen_game(given)), given.model), given.out):
        print(file)
