"""Every setting of params.yaml, with its meaning, default and limits."""

import re
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    model_validator,
)

from inarow.players.names import MOST_DEPTH, parse_player


def _valid_player(name: str) -> str:
    parse_player(name)
    return name


def _even(games: int) -> int:
    if games % 2:
        raise ValueError("games come in pairs, so this must be even")
    return games


def _method_name(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name):
        raise ValueError("a method's name is up to 40 small letters, digits and underscores")
    # The control has the first name, and MLflow keeps the others, which methods use as aliases.
    if re.fullmatch(r"untrained|champion|latest|v\d+", name):
        raise ValueError("that name is reserved")
    return name


def _no_repeats(seeds: list[int]) -> list[int]:
    if len(set(seeds)) < len(seeds):
        raise ValueError("each seed may stand only once")
    return seeds


Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
PlayerName = Annotated[str, AfterValidator(_valid_player)]
MatchGames = Annotated[int, Field(ge=2, le=100_000), AfterValidator(_even)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
MethodName = Annotated[str, AfterValidator(_method_name)]


class Strict(BaseModel):
    model_config = ConfigDict(
        frozen=True, strict=True, extra="forbid", use_attribute_docstrings=True
    )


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


class Settings(Strict):
    """All of params.yaml, with the preset applied and each method filled in from `training`."""

    game: Literal["connect4"] = "connect4"
    """The board."""
    seeds: Annotated[list[Seed], Field(min_length=1), AfterValidator(_no_repeats)] = Field(
        default=[1]
    )
    """Each method trains once with each seed. With several, intervals cover their variation."""
    minimax_games: MinimaxGames = MinimaxGames()
    training: Recipe = Recipe()
    methods: Annotated[dict[MethodName, Recipe], Field(min_length=1)]
    exam: ExamSettings = ExamSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
