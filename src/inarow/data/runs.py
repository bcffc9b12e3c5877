"""What a training run leaves on disk, and the record of how it went."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from inarow.support.files import key_of

RUNS = Path("runs")
MINIMAX_GAMES = Path("data/minimax_games")
MINIMAX_CPU_TIME = RUNS / "minimax_games.json"
MORE_MINIMAX_GAMES = Path("data/more_minimax_games")
OWN_GAMES = Path("data/own_games")
MODELS = Path("models")
SUMMARY = "_summary.json"  # in a dataset; the underscore makes pandas pass over it


def dataset_folder(dataset: str) -> Path:
    """Of a method's `stored_games`: `minimax_games`, `minimax_games@SET` or a user's file."""
    kind, _, changes = dataset.partition("@")
    if kind == MINIMAX_GAMES.name:
        return MORE_MINIMAX_GAMES / changes if changes else MINIMAX_GAMES
    return OWN_GAMES / f"{Path(dataset).stem}-{key_of(dataset)}"


def cost_file(dataset: str) -> Path | None:
    """It holds the CPU time of minimax's games, apart from them, since that varies."""
    if (folder := dataset_folder(dataset)).parent == MORE_MINIMAX_GAMES:
        return Path(f"{folder}.json")
    return MINIMAX_CPU_TIME if folder == MINIMAX_GAMES else None


def cost_of(dataset: str | None, project: Path) -> float:
    """In CPU seconds. The user's own games cost none."""
    file = dataset and cost_file(dataset)
    return json.loads((project / file).read_bytes())["cpu_seconds"] if file else 0.0


def summary_of(dataset: str, project: Path) -> GamesSummary:
    return GamesSummary.model_validate_json(
        (project / dataset_folder(dataset) / SUMMARY).read_bytes()
    )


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

    def __str__(self) -> str:
        return (
            f"{self.games:,} games of {self.mean_length:.1f} moves on average "
            f"({self.first_wins:,} won by the first player, {self.second_wins:,} by the second, "
            f"{self.draws:,} drawn, {self.unfinished:,} stopped early), "
            f"{self.distinct_positions:,} distinct positions"
        )


class Generation(BaseModel):
    """Counts and times are totals since the start of the run."""

    number: int  # from 1; 0 is the network before training
    games: int
    cpu_seconds: float  # spent on the games, wherever they were played, and on fitting
    wall_seconds: float
    metrics: dict[str, float]  # losses, figures on its games, and a checkpoint's rough strength
    has_checkpoint: bool

    def __str__(self) -> str:
        shown = (name for name in self.metrics if name.endswith("/loss") or "strength/" in name)
        figures = "".join(f", {name} {self.metrics[name]:.3f}" for name in shown)
        return f"generation {self.number}: {self.games:,} games{figures}"


class Origin(BaseModel):
    """What made a run, so that MLflow can tell it truly when the run comes out of DVC's cache."""

    commit: str | None  # of git, if there was one
    has_changes: bool  # that the commit lacks
    params: dict[str, Any]  # every setting that shaped the run, the preset and its games' included


class History(BaseModel):
    """Times live here, apart from models and datasets, which depend on settings alone."""

    format: Literal[1] = 1
    method: str
    seed: int
    dataset: Path | None = None  # the stored games learnt from, if the run played none
    origin: Origin | None = None
    generations: list[Generation]
    summary: GamesSummary  # of all games learnt from

    def __str__(self) -> str:
        last = self.generations[-1]
        return f"{last.wall_seconds:.0f} s, {last.cpu_seconds:.0f} CPU seconds, {self.summary}"


@dataclass(frozen=True)
class Run:
    """The paths of one method trained with one seed."""

    project: Path
    method: str
    seed: int

    @property
    def folder(self) -> Path:
        return self.project / RUNS / self.method / f"seed-{self.seed}"

    @property
    def games(self) -> Path:
        """The dataset of the games that the run played itself."""
        return self.folder / "games"

    @property
    def history_file(self) -> Path:
        """Written last, so a run that has one is finished."""
        return self.folder / "history.json"

    @property
    def state_file(self) -> Path:
        """What an unfinished run goes on from."""
        return self.folder / "state.npz"

    @property
    def untrained_model(self) -> Path:
        """The network with random weights, even where training starts from another model."""
        return self.folder / "untrained"

    def checkpoint(self, generation: int) -> Path:
        """A model folder. The first and the last generation always have one."""
        return self.folder / "checkpoints" / f"{generation:04d}"

    def history(self) -> History:
        return History.model_validate_json(self.history_file.read_bytes())

    def saved_generations(self) -> list[Generation]:
        return [one for one in self.history().generations if one.has_checkpoint]

    def final_model(self) -> Path:
        return self.checkpoint(self.history().generations[-1].number)
