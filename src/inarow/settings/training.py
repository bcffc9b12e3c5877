"""The settings of playing games to learn from, and of learning from them."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from inarow.players.names import MOST_DEPTH
from inarow.settings.base import PlayerName, Positive, Seed, Share, Strict, Weight


class Variety(Strict):
    """What keeps training games from being all alike, or longer than is useful."""

    opening_plies: Annotated[int, Field(ge=0, le=36)] = 18
    """A game starts with between none and this many random moves."""
    random_moves: Share = 0.02
    """The share of later moves that are random."""
    sampled_moves: Share = 0.3
    """The share of later moves drawn from the player's policy, instead of being its best."""
    clear_value: Share = 0.9
    """The outcome is clear when the mover's value is at least this far from a draw."""
    stop_chance: Share = 0.25
    """The chance, on each turn with a clear outcome, that the game is left unfinished."""


class MinimaxGames(Variety):
    depth: Annotated[int, Field(ge=1, le=MOST_DEPTH)] = 4
    """How many plies both sides look ahead."""
    games: Annotated[int, Field(ge=100, le=100_000_000)] = 720_000
    """How many games to play."""
    seed: Seed = 0
    """Seeds the games. Every training seed learns from the same ones."""


class Recipe(Variety):
    """How one method trains."""

    dataset: Literal["minimax_games"] | None = None
    """Learn from that stage's games, instead of playing any."""
    teacher: PlayerName | None = None
    """A player that plays the games in the network's place."""
    opponent: PlayerName | None = None
    """A player that takes the other side. Its moves are not imitated."""
    init_from: str | None = None
    """A model folder, `champion` or an MLflow URI to start from. Its `layers` are kept."""

    generations: Annotated[int, Field(ge=1, le=100_000)] = 64
    """Rounds of playing and fitting."""
    games: Annotated[int, Field(ge=100, le=1_000_000)] = 5000
    """Games played in each generation."""
    sims: Annotated[int, Field(ge=2, le=100_000)] = 32
    """The most positions that the search looks at for a move."""
    exploration: Positive = 1.5
    """PUCT's constant: how much the search trusts the policy over the values it has found."""

    prior_weight: Share = 0.5
    """How much of the network's own policy the policy target keeps."""
    mean_weight: Positive = 8.0
    """How sharply the policy target favours the moves that the search valued most."""
    hindsight: Share = 0.8
    """λ of the value target: 0 is the mover's own value, and 1 how the game ended."""
    window: Annotated[float, Field(gt=0, le=1)] = 0.3
    """Fitting draws from this newest share of the positions so far."""
    memory: Annotated[int, Field(ge=1000, le=1_000_000_000)] = 30_000_000
    """The most positions kept for fitting, at 27 bytes each."""

    layers: Annotated[
        list[Annotated[int, Field(ge=1, le=4096)]], Field(min_length=1, max_length=32)
    ] = Field(default=[192, 128, 128])
    """The width of each hidden layer."""
    steps: Annotated[int, Field(ge=1, le=1_000_000)] = 160
    """Optimiser steps in each generation."""
    batch_size: Annotated[int, Field(ge=1, le=65_536)] = 2048
    """Positions in each step."""
    learning_rate: Positive = 0.015
    """Muon's rate at its peak. It falls to zero by the last generation."""
    weight_decay: Weight = 0.05
    """Decoupled, as in AdamW."""
    value_weight: Weight = 3.0
    """The weight of the value loss beside the policy loss."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.dataset and (self.teacher or self.opponent):
            raise ValueError("a method with a dataset plays no games, so no teacher or opponent")
        return self
