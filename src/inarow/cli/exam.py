"""`inarow exam`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inarow.cli.options import add_player, add_playing, add_read_as, chosen_game


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--file",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        help="files or folders of positions (default: the test split)",
    )
    add_read_as(parser)
    add_player(parser)
    add_playing(parser)


def run(given: Namespace) -> None:
    from inarow import api

    result = api.exam(given.player, given.file, given.seed, chosen_game(given), given.read_as)
    if given.json:
        print(result.model_dump_json())
        return
    width = max(map(len, [*result.groups, "all"]))
    for name, grade in [*result.groups.items(), ("all", result)]:
        low, high = grade.interval
        print(
            f"{name:{width}}  {grade.mistake_rate:6.2%} mistakes ({low:.2%} to {high:.2%}), "
            f"{grade.mistakes:,} of {grade.positions:,}"
        )
