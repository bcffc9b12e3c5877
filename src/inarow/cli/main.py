"""The `inarow` command. Each subcommand imports what it needs only when it runs."""

import argparse
from pathlib import Path

from inarow.errors import run_command

PLAYERS = (
    "players: random, fixed, basic, minimax:depth=4, mcts:sims=1000, perfect, and "
    "net:model=M,sims=600, where M is champion, a model folder or an MLflow URI, and sims=0 is "
    "the network alone"
)


def main(argv: list[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    run_command(lambda: _run(arguments))


def _run(arguments: argparse.Namespace) -> None:
    if arguments.command == "ui":
        from inarow.cli.ui import serve_ui

        serve_ui(arguments.prefect, arguments.port)
    else:
        from inarow.cli import play

        getattr(play, arguments.command)(arguments)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="inarow", description="Compare and question Connect Four players. `dvc repro` trains."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def playing(name: str, purpose: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=purpose, description=purpose, epilog=PLAYERS)
        command.add_argument("--game", default="connect4", help="the board (default: connect4)")
        command.add_argument("--seed", type=int, default=0, help="seeds all chance (default: 0)")
        command.add_argument("--json", action="store_true", help="print the result as JSON")
        return command

    match = playing("match", "play a match over paired openings")
    match.add_argument("a", metavar="A", help="the player whose results are shown")
    match.add_argument("b", metavar="B", help="its opponent")
    match.add_argument("--games", type=int, default=100, help="an even number (default: 100)")
    match.add_argument(
        "--opening-plies", type=int, default=4, help="random moves at the start (default: 4)"
    )

    analyze = playing("analyze", "rate each move of a position")
    where = analyze.add_mutually_exclusive_group()
    where.add_argument("moves", nargs="*", default=[], help="the columns played, such as 4453")
    where.add_argument("--file", type=Path, help="a file with one position on each line")

    exam = playing("exam", "count a player's mistakes against perfect play")
    exam.add_argument(
        "--file",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        help="solved positions in inarow's, Pons's or Kaggle's format (default: the test split)",
    )
    for command in (analyze, exam):
        command.add_argument("--player", default="net", help="(default: net, the champion)")

    ui = commands.add_parser("ui", help="browse runs and models in MLflow")
    ui.add_argument("--prefect", action="store_true", help="browse flows in Prefect instead")
    ui.add_argument("--port", type=int, help="(default: 5000, or 4200 for Prefect)")
    return parser
