"""What a training run leaves on disk, and the record of how it went."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel


class GamesSummary(BaseModel):
    games: int
    first_wins: int
    second_wins: int
    draws: int
    unfinished: int  # stopped early, once the outcome was clear
    mean_length: float
    lengths: list[int]  # how many games had 0, 1, 2... moves
    positions: int
    distinct_positions: int  # mirror images count once


class Generation(BaseModel):
    """Counts and times are totals since the start of the run."""

    number: int  # from 1; 0 is the network before training
    games: int
    cpu_seconds: float  # spent on the games, wherever they were played, and on fitting
    wall_seconds: float
    metrics: dict[str, float]  # losses, and figures on this generation's games
    has_checkpoint: bool


class History(BaseModel):
    """Times live here, apart from models and datasets, which depend on settings alone."""

    format: Literal[1] = 1
    method: str
    seed: int
    generations: list[Generation]
    summary: GamesSummary | None = None  # of all games learnt from; set when the run ends


@dataclass(frozen=True)
class Run:
    """The paths of one method trained with one seed."""

    project: Path
    method: str
    seed: int

    @property
    def folder(self) -> Path:
        return self.project / "runs" / self.method / f"seed-{self.seed}"

    @property
    def games(self) -> Path:
        """The dataset of the games that the run played itself."""
        return self.folder / "games"

    @property
    def history_file(self) -> Path:
        return self.folder / "history.json"

    def checkpoint(self, generation: int) -> Path:
        """A model folder. The first and the last generation always have one."""
        return self.folder / "checkpoints" / f"{generation:04d}"

    def history(self) -> History:
        return History.model_validate_json(self.history_file.read_bytes())

    def final_model(self) -> Path:
        return self.checkpoint(self.history().generations[-1].number)
