"""Options that several commands share."""

from argparse import ArgumentParser

PLAYERS = (
    "players: random, fixed, basic, minimax:depth=4, mcts:sims=1000, perfect, and "
    "net:model=M,sims=600, where M is champion, a model folder or an MLflow URI, and sims=0 is "
    "the network alone; lookahead:model=M,depth=2 is minimax on the network's values; "
    "python:MODULE:FUNCTION is your own"
)
GAMES = (
    "the board: connect4 (the default), tictactoe, five_in_a_row, or columns, rows and k, as in "
    "9x7k4, or 9x9k5_free for no gravity"
)


def add_game(parser: ArgumentParser) -> None:
    parser.add_argument("--game", default="connect4", help=GAMES)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_player(parser: ArgumentParser) -> None:
    parser.add_argument("--player", default="net", help="(default: net, the champion)")


def add_playing(parser: ArgumentParser) -> None:
    parser.epilog = PLAYERS
    add_game(parser)
    parser.add_argument("--seed", type=int, default=0, help="seeds all chance (default: 0)")
    add_json(parser)
