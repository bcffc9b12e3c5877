"""The commands that put players to work, and how their results are printed."""

from argparse import Namespace

from inarow import api
from inarow.evaluation.arena import Record
from inarow.evaluation.exam_files import read_positions
from inarow.game.rules import rules_of


def match(given: Namespace) -> None:
    result = api.match(given.a, given.b, given.games, given.seed, given.opening_plies, given.game)
    if given.json:
        print(result.model_dump_json())
        return
    (low, high), (elo_low, elo_high) = result.score_interval, result.elo_interval
    print(f"{given.a} against {given.b}")
    print(f"  all games      {_record(result)}")
    print(f"  moving first   {_record(result.as_first)}")
    print(f"  moving second  {_record(result.as_second)}")
    print(f"  score          {result.score:.1%} (95% interval: {low:.1%} to {high:.1%})")
    print(f"  Elo            {result.elo:+.0f} ({elo_low:+.0f} to {elo_high:+.0f})")


def analyze(given: Namespace) -> None:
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


def exam(given: Namespace) -> None:
    result = api.exam(given.player, given.file, given.seed, given.game)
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


def _record(record: Record) -> str:
    return (
        f"{record.wins} won, {record.draws} drawn, {record.losses} lost "
        f"({record.distinct_games} distinct)"
    )
