"""`inarow match`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from inarow.cli.options import add_playing, chosen_game
from inarow.support.errors import redact

if TYPE_CHECKING:
    from inarow.evaluation.arena import Record


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="the player whose results are shown")
    parser.add_argument("b", metavar="B", help="its opponent")
    parser.add_argument("--games", type=int, default=100, help="an even number (default: 100)")
    parser.add_argument(
        "--opening-plies", type=int, default=4, help="random moves at the start (default: 4)"
    )
    add_playing(parser)


def run(given: Namespace) -> None:
    from inarow import api
    from inarow.evaluation.statistics import interval_text

    result = api.match(
        given.a, given.b, given.games, given.seed, given.opening_plies, chosen_game(given)
    )
    if given.json:
        print(result.model_dump_json())
        return
    low, high = result.score_interval
    print(redact(f"{given.a} against {given.b}"))
    print(f"  all games      {_record(result)}")
    print(f"  moving first   {_record(result.as_first)}")
    print(f"  moving second  {_record(result.as_second)}")
    print(f"  score          {result.score:.1%} (95% interval: {low:.1%} to {high:.1%})")
    print(f"  Elo            {result.elo:+.0f} ({interval_text(result.elo_interval, '+.0f')})")


def _record(record: Record) -> str:
    return (
        f"{record.wins} won, {record.draws} drawn, {record.losses} lost "
        f"({record.distinct_games} distinct)"
    )
