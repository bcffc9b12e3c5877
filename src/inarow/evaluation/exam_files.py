"""Exams and positions in files, ours and other people's. docs/formats.md shows each kind."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from inarow.data.text_files import read_entries
from inarow.errors import InputError
from inarow.evaluation.exam import Exam
from inarow.game.notation import move_names, parse_position, position_of_board
from inarow.game.positions import Positions, legal_moves
from inarow.game.rules import Rules, name_of, rules_of

FORMAT = 1
KAGGLE_FULL = -99
_MOVES_AND_SCORE = re.compile(r"(\w+)[\s,;]+([-+]?\d{1,2})")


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

    def checked(line: str) -> str:
        if (match := _MOVES_AND_SCORE.fullmatch(line)) and len(match[1]) > 2:
            raise InputError(
                f"is {match[2]} a score or more moves? Remove it, or the gap before it"
            )
        parse_position(rules, line)
        return line

    return read_entries(file, checked)


def read_exam(rules: Rules, file: Path) -> Exam:
    """A position in Pons's format has no scores for its moves: its outcomes are all NaN."""
    groups, moves, positions, scores = zip(
        *read_entries(file, lambda x: _entry(rules, x)), strict=True
    )
    return Exam(
        np.array([group or file.name for group in groups]),
        np.array(moves),
        np.array(positions),
        np.sign(np.array(scores, np.float32)),
    )


def _entry(rules: Rules, line: str) -> tuple[str, str, Positions, list[float | None]]:
    if not line.startswith("{"):
        if not (match := _MOVES_AND_SCORE.fullmatch(line)):
            raise InputError("expected moves and then a score, as in `4453 -2`, or a JSON object")
        return "", match[1], parse_position(rules, match[1]), [None] * rules.moves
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
