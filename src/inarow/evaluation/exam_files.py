"""Exams and positions in files, ours and other people's. docs/formats.md shows each kind."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from inarow.data.file_formats import COLUMN, Body, read_body
from inarow.evaluation.exam import Exam
from inarow.game.notation import move_names, parse_position, position_of_board
from inarow.game.positions import Positions, legal_moves
from inarow.game.rules import Rules, name_of, rules_of
from inarow.support.errors import InputError

FORMAT = 1
KAGGLE_FULL = -99
_MOVES_AND_SCORE = re.compile(r"(.*\w)([\s,;|]+)([-+]?\d{1,2})")

Entry = tuple[str, str, Positions, list[float | None]]  # a row of an `Exam`


def write_exam(exam: Exam, file: Path, **labels: str) -> None:
    """Every line gets the labels."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w") as out:
        for group, moves, outcomes in zip(exam.groups, exam.moves, exam.outcomes, strict=True):
            scores = [None if np.isnan(outcome) else int(outcome) for outcome in outcomes]
            record = {"format": FORMAT, **labels, "set": group, "moves": moves, "scores": scores}
            print(json.dumps(record), file=out)


def read_positions(rules: Rules, file: Path) -> list[str]:
    """Each line's moves, checked to leave a game that is still going on."""
    body = read_body(file, "positions")
    has_scores = _has_signed_scores(body)

    def checked(line: str) -> str:
        match = None if body.is_a_column else _MOVES_AND_SCORE.fullmatch(line)
        if match and has_scores:
            line = match[1]
        elif match and len(match[1]) > 2 and match[1].isdecimal():
            raise InputError(
                f"is {match[3]} a score or more moves? Remove it, or the gap before it"
            )
        parse_position(rules, line)
        return line

    return list(body.parse(checked))


def read_exam(rules: Rules, file: Path) -> Exam:
    """A position with no scores for its moves, as in Pons's format, has outcomes of all NaN."""
    body = read_body(file, "positions")
    has_scores = _has_signed_scores(body)

    def entry(line: str) -> Entry:
        if line.startswith("{"):
            return _json_entry(rules, line)
        moves = line if body.is_a_column else _without_score(line, has_scores)
        return "", moves, parse_position(rules, moves), [None] * rules.moves

    groups, moves, positions, scores = zip(*body.parse(entry), strict=True)
    return Exam(
        np.array([group or file.name for group in groups]),
        np.array(moves),
        np.array(positions),
        np.sign(np.array(scores, np.float32)),
    )


def _has_signed_scores(body: Body) -> bool:
    """No move has a sign, so then the lines surely end in scores."""
    matches = (_MOVES_AND_SCORE.fullmatch(text) for _, text in body.lines)
    return not body.is_a_column and any(match and match[3][0] in "+-" for match in matches)


def _without_score(line: str, surely_has_one: bool) -> str:
    match = _MOVES_AND_SCORE.fullmatch(line)
    # In `4 4 5 3` the last number could be a move, but not in `4453 3`, `4 4 5;3` or `a1 b2 3`.
    if not match or not (surely_has_one or match[2] not in match[1] or match[1][0].isalpha()):
        raise InputError(
            "expected moves and then a score, as in `4453 -2`, a JSON object, or a table with a "
            f"column `{COLUMN}`"
        )
    return match[1]


def _json_entry(rules: Rules, line: str) -> Entry:
    try:
        record = {key.strip().lower(): value for key, value in json.loads(line).items()}
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}") from error
    if record.get("format", FORMAT) != FORMAT:
        raise InputError(f"format {record['format']} is from a later inarow")
    if "game" in record and rules_of(str(record["game"])) != rules:
        raise InputError(f"this position is from {record['game']}, not {name_of(rules)}")
    if "board" in record:
        moves, position = "", position_of_board(rules, record["board"])
        scores = _scores(rules, position, record, "move score", KAGGLE_FULL)
    elif "moves" in record:
        moves, position = str(record["moves"]), parse_position(rules, str(record["moves"]))
        scores = _scores(rules, position, record, "scores", None)
    else:
        raise InputError("expected `moves` and `scores`, or `board` and `move score`")
    return str(record.get("set", "")), moves, position, scores


def _scores(
    rules: Rules, position: Positions, record: dict[str, Any], key: str, full: int | None
) -> list[float | None]:
    scores = record.get(key)
    if not isinstance(scores, list) or len(scores) != rules.moves:
        raise InputError(f"`{key}` must list {rules.moves} numbers")
    is_legal = legal_moves(rules, position[None])[0]
    for name, legal, score in zip(move_names(rules), is_legal, scores, strict=True):
        is_score = isinstance(score, int | float) and score != full and np.isfinite(score)
        if not (is_score if legal else score == full):
            state = "open" if legal else "full"
            place = "column" if rules.gravity else "cell"
            raise InputError(f"{place} {name} is {state}, but has {json.dumps(score)} in `{key}`")
    return [None if score == full else score for score in scores]
