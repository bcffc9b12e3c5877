"""`inarow engine`."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout

from inarow.cli.options import PLAYERS


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = PLAYERS
    parser.add_argument(
        "--game",
        help="five_in_a_row, or another board such as 19x19k5_free (default: what START asks for)",
    )
    parser.add_argument(
        "--player",
        help="with no sims or depth, it searches as far as time allows "
        "(default: net, or minimax on a board with no champion)",
    )
    parser.add_argument("--seed", type=int, default=0, help="seeds all chance (default: 0)")


def run(given: Namespace) -> None:
    from inarow.api.players import whole_number
    from inarow.game.rules import Rules, rules_of
    from inarow.interop.gomocup import Brain
    from inarow.players.casual import has_champion
    from inarow.players.factory import make_timed_player
    from inarow.players.registry import parse_player
    from inarow.players.timed import TimedPlayer
    from inarow.tracking.store import locate_model

    def make_player(rules: Rules) -> TimedPlayer:
        name = given.player or ("net" if has_champion(rules) else "minimax")
        return make_timed_player(rules, name, locate_model)

    if given.player:
        parse_player(given.player)
    only, manager = rules_of(given.game) if given.game else None, sys.stdout
    sys.stdin.reconfigure(errors="replace")  # type: ignore[union-attr]
    with redirect_stdout(sys.stderr):  # a player of the user's may print
        for answer in Brain(make_player, only, whole_number("seed", given.seed)).answers(sys.stdin):
            print(answer, file=manager, flush=True)
