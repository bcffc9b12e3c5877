"""`inarow play`."""

from argparse import ArgumentParser, Namespace

from inarow.cli.options import PLAYERS, add_game, chosen_game
from inarow.support.errors import InputError

PORT = 8044


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = PLAYERS
    parser.add_argument("moves", nargs="*", default=[], help="moves to start from, such as 4453")
    who = parser.add_mutually_exclusive_group()
    who.add_argument("--opponent", metavar="PLAYER", help="or `human` (default: the champion)")
    who.add_argument("--watch", nargs=2, metavar=("A", "B"), help="watch two players, A first")
    parser.add_argument("--side", choices=("first", "second"), help="yours (default: first)")
    add_game(parser)
    parser.add_argument("--seed", type=int, help="seeds all chance (default: a new seed)")
    parser.add_argument("--web", action="store_true", help="play in a browser")
    parser.add_argument("--port", type=int, help=f"for --web; 0 is any free one (default: {PORT})")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")


def run(given: Namespace) -> None:
    _check(given)
    import numpy as np

    from inarow.game.board import Board
    from inarow.game.rules import rules_of
    from inarow.players.casual import HUMAN, house_player, take_seat
    from inarow.tracking.store import locate_model

    rules, rng = rules_of(chosen_game(given)), np.random.default_rng(given.seed)
    names = given.watch or [HUMAN, given.opponent or house_player(rules)]
    if given.side == "second":
        names.reverse()
    start = Board(" ".join(given.moves), rules)
    seats = [take_seat(rules, name, locate_model) for name in names]
    if given.web:
        from inarow.web.app import make_app
        from inarow.web.server import serve

        app = make_app(start, seats, rng)
        serve(app, PORT if given.port is None else given.port, not given.no_browser)
    else:
        from inarow.cli.terminal import TerminalGame

        TerminalGame(start, seats, rng).run()


def _check(given: Namespace) -> None:
    if given.watch and given.side:
        raise InputError("--side does not go with --watch, whose first player moves first")
    if given.seed is not None and given.seed < 0:
        raise InputError(f"the seed must not be negative, but is {given.seed}")
    if not given.web and (given.port is not None or given.no_browser):
        raise InputError("--port and --no-browser go with --web")
    if not 0 <= (given.port or 0) < 2**16:
        raise InputError(f"the port must be from 0 to 65535, not {given.port}")
