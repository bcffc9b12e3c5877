"""The settings of `inarow promote`."""

from typing import Annotated

from pydantic import Field

from inarow.settings.base import MatchGames, PlayerName, Positive, Share, Strict


class PromotionSettings(Strict):
    least_scores: dict[PlayerName, Share] = Field(default={"random": 0.8, "minimax:depth=2": 0.35})
    """The share of the points that a model must take from each player, alone and with search."""
    floor_games: MatchGames = 400
    """Games in each of those matches."""
    most_mistakes: Share = 0.2
    """The highest mistake rate, alone and with search, on boards that have a solver."""
    exam_positions: Annotated[int, Field(ge=10, le=10_000)] = 50
    """Positions in each group of that exam, which is made afresh for every model."""
    most_seconds: Positive = 1.0
    """The most CPU time for a move, on average, with the simulations that `net` has by default."""

    sims: Annotated[int, Field(ge=2, le=100_000)] = 16
    """Simulations a move with search. With many, all strong models play alike."""
    opening_plies: Annotated[int, Field(ge=0, le=20)] = 6
    """Random moves that start a game against the champion, but at most a third of the board."""
    elo: Annotated[float, Field(gt=0, le=200)] = 30.0
    """The gain that the test is meant to find. Half as much needs four times the games."""
    most_games: MatchGames = 4000
    """If the test is still open after this many games, the champion stays."""
