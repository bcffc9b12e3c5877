"""The settings of playing games to learn from, and of learning from them."""

import re
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from inarow.players.names import IMPORT_PATH, MOST_DEPTH
from inarow.settings.base import PlayerName, Positive, Seed, Share, Strict, Weight

PublishedLines = Literal["line_n1", "line_n2", "line_n3", "line_n5", "line_n5b"]


def _import_path(path: str) -> str:
    if not re.fullmatch(IMPORT_PATH, path):
        raise ValueError("name a function as module:function, such as my_networks:convolutional")
    return path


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

    learner: Literal[
        "network", "outcome_table", "pattern_table", "line_network", PublishedLines
    ] = "network"
    """What learns: a network, or a table or line network from [the studies](studies.md)."""
    dataset: Annotated[str, Field(min_length=1)] | None = None
    """Learn from stored games: `minimax_games`, or [your file](methods.md#your-own-games)."""
    teacher: PlayerName | None = None
    """A player that plays the games in the network's place."""
    opponent: PlayerName | None = None
    """A player that takes the other side. Only `target: winner` imitates its moves."""
    init_from: str | None = None
    """A model folder, `champion` or an MLflow URI to start from. Its `layers` are kept."""

    generations: Annotated[int, Field(ge=1, le=100_000)] = 64
    """Rounds of playing and fitting."""
    games: Annotated[int, Field(ge=100, le=1_000_000)] = 5000
    """Games played in each generation."""
    sims: Annotated[int, Field(ge=0, le=100_000)] = 32
    """The most positions that the search looks at for a move. With 0 the network plays alone."""
    exploration: Positive = 1.5
    """PUCT's constant: how much the search trusts the policy over the values it has found."""

    target: Literal["search", "winner"] = "search"
    """Learn the player's own policy and values, or only the moves of each game's winner."""
    playouts: Annotated[int, Field(ge=0, le=10_000)] = 0
    """If above 0, the mover's own value is the mean outcome of that many games played on."""
    prior_weight: Share = 0.5
    """How much of the network's own policy the policy target keeps."""
    mean_weight: Positive = 8.0
    """How sharply the policy target favours the moves that the search valued most."""
    hindsight: Share = 0.8
    """λ of the value target: 0 is the mover's own value, and 1 how the game ended."""
    reinforcement: Share = 0.0
    """For `line_n1` to `line_n5b`: how far a winner's or loser's move shifts its line's label."""
    window: Annotated[float, Field(gt=0, le=1)] = 0.3
    """Fitting draws from this newest share of the positions so far. Of a `dataset`, from all."""
    memory: Annotated[int, Field(ge=1000, le=1_000_000_000)] = 30_000_000
    """The most positions kept for fitting, at 27 bytes each in Connect Four."""

    architecture: Annotated[str, AfterValidator(_import_path)] | None = None
    """[Your own Keras network](methods.md#your-own-network), as `module:function`."""
    layers: Annotated[
        list[Annotated[int, Field(ge=1, le=4096)]], Field(min_length=1, max_length=32)
    ] = Field(default=[192, 128, 128])
    """The width of each hidden layer."""
    steps: Annotated[int, Field(ge=1, le=1_000_000)] = 160
    """Optimiser steps in each generation."""
    batch_size: Annotated[int, Field(ge=1, le=65_536)] = 2048
    """Positions in each step."""
    optimizer: Literal["muon", "adam"] = "muon"
    """Muon's rate falls to zero by the last generation. Adam's stays as it is."""
    learning_rate: Positive = 0.015
    """The optimiser's rate at its peak. Adam wants about 0.001."""
    weight_decay: Weight = 0.05
    """Decoupled, as in AdamW."""
    value_weight: Weight = 3.0
    """The weight of the value loss beside the policy loss."""

    @property
    def own_games(self) -> str | None:
        return None if self.dataset == "minimax_games" else self.dataset

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.dataset and (self.teacher or self.opponent):
            raise ValueError("a method with a dataset plays no games, so no teacher or opponent")
        if self.dataset and self.playouts:
            raise ValueError("a method with a dataset plays no games, so no playouts")
        if self.learner.endswith("_table") and (self.architecture or not self.sims):
            raise ValueError("a table has no architecture, and needs sims above 0")
        if self.learner.startswith("line_") and self.architecture:
            raise ValueError("a line network has no architecture, only layers")
        if self.reinforcement and self.learner not in get_args(PublishedLines):
            raise ValueError("only the learners line_n1 to line_n5b take reinforcement")
        return self
