"""`inarow analyze`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inarow.cli.options import add_player, add_playing


def add_arguments(parser: ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("moves", nargs="*", default=[], help="the columns played, such as 4453")
    where.add_argument("--file", type=Path, help="a file with one position on each line")
    add_player(parser)
    add_playing(parser)


def run(given: Namespace) -> None:
    from inarow import api
    from inarow.evaluation.exam_files import read_positions
    from inarow.game.rules import rules_of

    texts = (
        read_positions(rules_of(given.game), given.file) if given.file else [" ".join(given.moves)]
    )
    for analysis in api.analyze(texts, given.player, given.seed, given.game):
        if given.json:
            print(analysis.model_dump_json())
            continue
        scores = ("full" if score is None else round(score, 3) for score in analysis.scores)
        columns = "  ".join(f"{column}: {score}" for column, score in enumerate(scores, 1))
        print(f"{analysis.moves or 'empty board'}  best {analysis.best}  |  {columns}")
