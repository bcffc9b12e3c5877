"""What the gate found, as it is printed and as it is stored beside a champion."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from inarow.promotion.sequential import Finding
from inarow.support.errors import InputError

EVIDENCE = "evidence.json"
# Every champion that a board has had, and the one that it first replaced. Models go by the SHA-256
# of their graphs.
Line = dict[str, str | None]


class Floor(BaseModel):
    measure: str
    value: float
    bound: Literal["at least", "at most"]
    limit: float

    @property
    def is_met(self) -> bool:
        return self.value >= self.limit if self.bound == "at least" else self.value <= self.limit


class Contest(BaseModel):
    """The match against the champion, from the candidate's side."""

    finding: Finding
    games: int
    pairs: list[int]  # how many gave 0, ½, 1, 1½ and 2 points
    score: float
    elo: float


class Evidence(BaseModel):
    format: Literal[1] = 1
    game: str
    passed: bool
    reason: str
    candidate: str
    champion: str | None  # at the time
    games_sha256: str  # of the games that the candidate learnt from
    exam_sha256: str | None = None
    settings: dict[str, Any]
    floors: list[Floor] = []
    contest: Contest | None = None
    line: Line


def read_evidence(folder: Path) -> Evidence:
    file = folder / EVIDENCE
    try:
        return Evidence.model_validate_json(file.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from error
    except ValidationError as error:
        raise InputError(f"{file} is damaged, or from a later inarow") from error


def summary(evidence: Evidence) -> str:
    """Markdown that reads well in a terminal too. No word of it comes from the model's files."""
    width = max((len(floor.measure) for floor in evidence.floors), default=0)
    rows = [
        f"| {floor.measure:{width}} | {floor.value:6.3f} | {floor.bound:8} {floor.limit:5g} "
        f"| {'yes' if floor.is_met else 'NO':3} |"
        for floor in evidence.floors
    ]
    head = [
        f"| {'floor':{width}} |  value | {'limit':14} | met |",
        f"|-{'-' * width}-|-------:|-{'-' * 14}-|-----|",
    ]
    parts = ["\n".join(head + rows)] if rows else []
    if contest := evidence.contest:
        parts.append(
            f"Against the champion it scored {contest.score:.1%} ({contest.elo:+.0f} Elo) "
            f"in {contest.games:,} games."
        )
    verdict = "passes" if evidence.passed else "is rejected"
    parts.append(f"{evidence.game}: model {evidence.candidate[:12]} {verdict}: {evidence.reason}.")
    return "\n\n".join(parts)
