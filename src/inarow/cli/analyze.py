"""`inarow analyze`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from inarow.cli.options import add_player, add_playing, chosen_game

if TYPE_CHECKING:
    from inarow.api import Analysis
    from inarow.game.rules import Rules

CELLS_SHOWN = 9


def add_arguments(parser: ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("moves", nargs="*", default=[], help="as in 4453, or h8 i9 without gravity")
    where.add_argument("--file", type=Path, help="a file with one position on each line")
    add_player(parser)
    add_playing(parser)


def run(given: Namespace) -> None:
    from inarow import api
    from inarow.evaluation.exam_files import read_positions
    from inarow.game.rules import rules_of

    rules = rules_of(game := chosen_game(given))
    texts = read_positions(rules, given.file) if given.file else [" ".join(given.moves)]
    for analysis in api.analyze(texts, given.player, given.seed, game):
        print(analysis.model_dump_json() if given.json else _line(rules, analysis))


def _line(rules: "Rules", analysis: "Analysis") -> str:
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
