"""`inarow analyze`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from inarow.cli.options import add_player, add_playing, add_read_as, chosen_game
from inarow.support.errors import InputError

if TYPE_CHECKING:
    from inarow.api import Analysis
    from inarow.game.rules import Rules

CELLS_SHOWN = 9


def add_arguments(parser: ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("moves", nargs="*", default=[], help="as in 4453, or h8 i9 without gravity")
    where.add_argument("--file", type=Path, help="a file or a folder of positions")
    add_read_as(parser)
    add_player(parser)
    add_playing(parser)


def run(given: Namespace) -> None:
    from inarow import api
    from inarow.game.rules import rules_of

    if given.read_as and not given.file:
        raise InputError("--read-as says how to read --file, which is missing")
    rules = rules_of(game := chosen_game(given))
    for analysis in (
        api.analyze_file(given.file, given.player, given.seed, game, given.read_as)
        if given.file
        else api.analyze(" ".join(given.moves), given.player, given.seed, game)
    ):
        print(analysis.model_dump_json() if given.json else _line(rules, analysis))


def _line(rules: Rules, analysis: Analysis) -> str:
    """Every column in order, or else the best cells."""
    from inarow.game.notation import move_names

    scores = dict(zip(move_names(rules), analysis.scores, strict=True))
    if not rules.gravity:
        legal = {name: score for name, score in scores.items() if score is not None}
        best = sorted(legal, key=lambda name: (name != analysis.best, -legal[name]))
        scores = {name: legal[name] for name in best[:CELLS_SHOWN]}
    shown = "  ".join(
        f"{name}: {'full' if score is None else round(score, 3)}" for name, score in scores.items()
    )
    return f"{analysis.moves or 'empty board'}  best {analysis.best}  |  {shown}"
