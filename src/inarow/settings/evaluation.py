"""The settings of the exam and the evaluation."""

from typing import Annotated

from pydantic import Field

from inarow.settings.base import MatchGames, PlayerName, Seed, Strict


class ExamSettings(Strict):
    positions: Annotated[int, Field(ge=10, le=10_000)] = 500
    """Positions in each of the six groups of each split."""
    seed: Seed = 0
    """Seeds the positions."""


class EvaluationSettings(Strict):
    opponents: list[PlayerName] = Field(
        default=["random", "basic", "minimax:depth=2", "minimax:depth=4", "minimax:depth=6", "mcts"]
    )
    """The players that every model meets. `random` always does, as Elo counts from it."""
    games: MatchGames = 200
    """Games in a match. A network without search plays five times as many, being quick."""
    verdict_games: MatchGames = 600
    """Games between each two methods at equal CPU time."""
    opening_plies: Annotated[int, Field(ge=0, le=20)] = 4
    """Random moves before the players take over."""
    sims: Annotated[int, Field(ge=2, le=100_000)] = 100
    """Simulations a move in matches with search."""
    exam_sims: Annotated[int, Field(ge=2, le=100_000)] = 600
    """Simulations a move on the exam's test split, and against `perfect`."""
    perfect_games: Annotated[int, Field(ge=1, le=10_000)] = 50
    """Games against `perfect`, moving first from the empty board."""
    seed: Seed = 0
    """Seeds the openings and the players."""
