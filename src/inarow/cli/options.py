"""Options that several commands share."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress

PLAYERS = (
    "players: random, fixed, basic, minimax:depth=4, mcts:sims=1000, perfect, and "
    "net:model=M,sims=600, where M is champion, a model folder, an ONNX file or an MLflow URI, "
    "and sims=0 is the network alone; "
    "lookahead:model=M,depth=2 is minimax on the network's values; "
    "ms=100 limits the time a move of minimax, mcts and net; "
    "engine:command=PROGRAM,nodes=N,ms=N is a Gomocup engine; "
    "python:MODULE:FUNCTION is your own"
)
GAMES = (
    "the board: connect4, tictactoe, five_in_a_row, or columns, rows and k, as in 9x7k4, or "
    "9x9k5_free for no gravity (default: the model's, else that of params.yaml, else connect4)"
)


def add_game(parser: ArgumentParser) -> None:
    parser.add_argument("--game", help=GAMES)


def chosen_game(given: Namespace) -> str:
    """`--game`, or else the board of the command's model, or else the project's."""
    if given.game is not None:
        return given.game
    from inarow.api.players import DEFAULT_GAME, game_of, game_of_model
    from inarow.support.project import project_root

    names = [vars(given).get(key) for key in ("a", "b", "player", "opponent")]
    names += vars(given).get("watch") or []
    players = (name for name in names if name and name.lower() != "human")
    if game := game_of_model(given.model) if "model" in given else game_of(*players):
        return game
    if not (file := project_root() / "params.yaml").is_file():
        return DEFAULT_GAME
    from inarow.settings.params import read_yaml

    params = read_yaml(file)
    with suppress(KeyError, TypeError):  # with no preset, or one that `dvc repro` will refuse
        params |= params["presets"][params["preset"]]
    return str(params.get("game", DEFAULT_GAME))


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_player(parser: ArgumentParser) -> None:
    parser.add_argument("--player", default="net", help="(default: net, the champion)")


def add_read_as(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--read-as",
        default="",
        metavar="WORDS",
        help="settles what a file leaves open, such as from-0 for columns that count from 0",
    )


def add_playing(parser: ArgumentParser) -> None:
    parser.epilog = PLAYERS
    add_game(parser)
    parser.add_argument("--seed", type=int, default=0, help="seeds all chance (default: 0)")
    add_json(parser)
