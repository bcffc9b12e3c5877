"""Every setting of params.yaml, with its meaning, default and limits."""

import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from inarow.game.rules import name_of, rules_of
from inarow.players.registry import IMPORT_PATH, MOST_DEPTH, parse_player
from inarow.support.errors import redact

NO_PRESET = "default"
MINIMAX = "minimax_games"
LEARNING_RATES = {"muon": 0.015, "adam": 0.003}
LEAST_BUDGET = 5  # CPU seconds
LEAST_GAMES, MOST_MINIMAX_GAMES, MOST_GENERATIONS = 100, 100_000_000, 100_000
SEARCHING = {"exploration", "prior_weight", "mean_weight"}
SHAPE = ("network", "channels", "layers")  # which a model hands down to those that start from it
FITTING = {
    "network",
    "channels",
    "layers",
    "steps",
    "batch_size",
    "optimizer",
    "learning_rate",
    "schedule",
    "weight_decay",
    "value_weight",
}


def _valid_player(name: str) -> str:
    parse_player(name)
    return name


def _even(games: int) -> int:
    if games % 2:
        raise ValueError("games come in pairs, so this must be even")
    return games


Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
PlayerName = Annotated[str, AfterValidator(_valid_player)]
MatchGames = Annotated[int, Field(ge=2, le=100_000), AfterValidator(_even)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]


class Strict(BaseModel):
    model_config = ConfigDict(
        frozen=True, strict=True, extra="forbid", use_attribute_docstrings=True
    )

    @field_validator("*")
    @classmethod
    def _no_credentials(cls, value: Any) -> Any:
        """Settings go on into git, DVC's cache, models, reports and MLflow."""
        if redact(text := repr(value)) != text:
            raise ValueError(
                "this has a URL with credentials: give them in the environment, as in "
                "MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD"
            )
        return value

    def flat(self, section: str) -> dict[str, Any]:
        """By the keys' whole names, as `-S` takes them."""
        return {f"{section}.{key}": value for key, value in self.model_dump().items()}


PublishedLines = Literal["line_n1", "line_n2", "line_n3", "line_n5", "line_n5b"]
PUBLISHED_LINES = get_args(PublishedLines)


def _import_path(path: str) -> str:
    if not re.fullmatch(IMPORT_PATH, path):
        raise ValueError("name a function as module:function, such as my_networks:convolutional")
    return path


class ExplorationSettings(Strict):
    """What keeps training games from being all alike, or longer than is useful."""

    opening_plies: Annotated[int, Field(ge=0, le=36)] = 18
    """A game starts with between none and this many random moves."""
    open_anywhere: bool = False
    """Whether the first of them may be on any cell of a large board, or only near the middle."""
    random_moves: Share = 0.02
    """The share of later moves that are random."""
    sampled_moves: Share = 0.3
    """The share of later moves drawn from the player's policy, instead of being its best."""
    clear_value: Share = 0.9
    """The outcome is clear when the mover's value is at least this far from a draw."""
    stop_chance: Share = 0.25
    """The chance, on each turn with a clear outcome, that the game is left unfinished."""
    most_plies: Annotated[int, Field(ge=40)] | None = None
    """A game is also left unfinished after this many moves, as long ones are mostly dull draws."""


class MinimaxGames(ExplorationSettings):
    opening_plies: Annotated[int, Field(ge=0, le=36)] = 26
    """A game starts with between none and this many random moves."""
    depth: Annotated[int, Field(ge=1, le=MOST_DEPTH)] = 4
    """How many plies both sides look ahead."""
    games: Annotated[int, Field(ge=LEAST_GAMES, le=MOST_MINIMAX_GAMES)] = 720_000
    """How many games to play."""
    seed: Seed = 0
    """Seeds the games. Every training seed learns from the same ones."""


class TrainingSettings(ExplorationSettings):
    """How one method trains."""

    learner: Literal[
        "network", "outcome_table", "pattern_table", "line_network", PublishedLines
    ] = "network"
    """What learns: a network, or a table or line network from [the studies](studies.md)."""
    dataset: Annotated[str, Field(min_length=1)] | None = None
    """Learn from stored games: `minimax_games`, or [your file](methods.md#your-own-games)."""
    minimax_games: dict[str, Any] | None = None
    """Changes to `minimax_games` for [this method's own set](methods.md#other-minimax-games)."""
    teacher: PlayerName | None = None
    """A player that plays the games in the network's place."""
    opponent: PlayerName | None = None
    """A player that takes the other side. Only `target: winner` imitates its moves."""
    init_from: str | None = None
    """A model folder, `champion` or an MLflow URI to start from. Its network is kept."""

    generations: Annotated[int, Field(ge=1, le=MOST_GENERATIONS)] = 64
    """Rounds of playing and fitting."""
    games: Annotated[int, Field(ge=LEAST_GAMES, le=1_000_000)] = 5000
    """Games played in each generation."""
    sims: Annotated[int, Field(ge=0, le=100_000)] = 32
    """The most positions that the search looks at for a move. With 0 the network plays alone."""
    exploration: Positive = 1.1
    """PUCT's constant: how much the search trusts the policy over the values it has found."""

    target: Literal["search", "winner"] = "search"
    """Learn the player's own policy and values, or only the moves of each game's winner."""
    playouts: Annotated[int, Field(ge=0, le=10_000)] = 0
    """If above 0, the mover's own value is the mean outcome of that many games played on."""
    prior_weight: Share = 0.3
    """How much of the network's own policy the policy target keeps."""
    mean_weight: Positive = 8.0
    """How sharply the policy target favours the moves that the search valued most."""
    hindsight: Share = 0.9
    """λ of the value target: 0 is the mover's own value, and 1 how the game ended."""
    reinforcement: Share = 0.0
    """For `line_n1` to `line_n5b`: how far a winner's or loser's move shifts its line's label."""
    window: Annotated[float, Field(gt=0, le=1)] = 0.3
    """Fitting draws from this newest share of the positions so far. Of a `dataset`, from all."""
    memory: Annotated[int, Field(ge=1000, le=1_000_000_000)] = 30_000_000
    """The most positions kept for fitting, at 27 bytes each in Connect Four."""

    architecture: Annotated[str, AfterValidator(_import_path)] | None = None
    """[Your own Keras network](methods.md#your-own-network), as `module:function`."""
    network: Literal["dense", "windows"] | None = None
    """Which [built-in network](boards.md#networks) learns. If empty, the board decides."""
    channels: Annotated[int, Field(ge=32, le=256, multiple_of=32)] = 32
    """The numbers that the window network has for each cell, in steps of 32."""
    layers: Annotated[
        list[Annotated[int, Field(ge=1, le=4096)]], Field(min_length=1, max_length=32)
    ] = Field(default=[256, 64, 64])
    """The width of each hidden layer."""
    steps: Annotated[int, Field(ge=1, le=1_000_000)] = 160
    """Optimiser steps in each generation."""
    batch_size: Annotated[int, Field(ge=1, le=65_536)] = 2048
    """Positions in each step."""
    optimizer: Literal["muon", "adam"] = "muon"
    """A method that names another optimiser than `training` does not inherit its rate."""
    learning_rate: Positive = LEARNING_RATES["muon"]
    """The optimiser's rate at its peak. With Adam the default is 0.003."""
    schedule: Literal["decay", "constant"] = "decay"
    """With `decay` the rate rises for 30 steps, and falls to zero over the run's last 70%."""
    weight_decay: Weight = 0.05
    """Decoupled, as in AdamW."""
    value_weight: Weight = 2.0
    """The weight of the value loss beside the policy loss."""

    @property
    def own_games(self) -> str | None:
        return None if self.dataset == MINIMAX else self.dataset

    @property
    def stored_games(self) -> str | None:
        """The dataset's name. A set of minimax games of its own is named after its changes."""
        changes = sorted((self.minimax_games or {}).items())
        name = ",".join(f"{key}={value}" for key, value in changes)
        return f"{MINIMAX}@{name}" if changes else self.dataset

    def in_use(self, minimax_games: MinimaxGames) -> dict[str, Any]:
        """The settings that have any effect on this method, with those of its games."""
        is_table, is_published = self.learner.endswith("_table"), self.learner in PUBLISHED_LINES
        playing = {*ExplorationSettings.model_fields, "games", "sims", "playouts"}
        unused = (
            (True, {MINIMAX}),
            (self.dataset, playing | SEARCHING),
            (self.dataset and not is_table, {"window"}),
            (self.teacher, {"sims"}),
            (self.teacher or not self.sims or self.learner != "network", SEARCHING),
            (self.target == "winner" or is_table or is_published, {"hindsight"}),
            (self.init_from, set(SHAPE)),
            (self.architecture or self.learner != "network", {"network", "channels"}),
            (self.network != "windows", {"channels"}),
            (is_table, FITTING | {"target"}),
            (is_published, FITTING - {"layers", "steps", "learning_rate"}),
            (is_published, {"target", "window", "memory"}),
            (not is_published, {"reinforcement"}),
            (not self.teacher, {"teacher"}),
            (not self.opponent, {"opponent"}),
        )
        own = self.model_dump(exclude={key for holds, keys in unused if holds for key in keys})
        games = minimax_games.flat(MINIMAX) if self.dataset == MINIMAX else {}
        return own | games

    @model_validator(mode="before")
    @classmethod
    def _optimizers_rate(cls, given: Any) -> Any:
        is_adam = isinstance(given, dict) and given.get("optimizer") == "adam"
        return {"learning_rate": LEARNING_RATES["adam"]} | given if is_adam else given

    @field_validator(MINIMAX)
    @classmethod
    def _sound_changes(cls, changes: dict[str, Any] | None) -> dict[str, Any] | None:
        return MinimaxGames(**changes).model_dump(exclude_unset=True) if changes else None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.minimax_games and self.dataset != MINIMAX:
            raise ValueError(f"only a method with `dataset: {MINIMAX}` takes `{MINIMAX}`")
        if self.dataset and (self.teacher or self.opponent):
            raise ValueError("a method with a dataset plays no games, so no teacher or opponent")
        if self.dataset and self.playouts:
            raise ValueError("a method with a dataset plays no games, so no playouts")
        if self.learner.endswith("_table") and (self.architecture or not self.sims):
            raise ValueError("a table has no architecture, and needs sims above 0")
        if self.learner.startswith("line_") and self.architecture:
            raise ValueError("a line network has no architecture, only layers")
        if self.network and (self.architecture or self.learner != "network"):
            raise ValueError("`network` names a built-in one, so no architecture or other learner")
        if self.reinforcement and self.learner not in PUBLISHED_LINES:
            raise ValueError("only the learners line_n1 to line_n5b take reinforcement")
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
    """The players that every model meets. `random`, where Elo is 0, and `basic` always do."""
    games: MatchGames = 200
    """Games in a match. A network without search plays five times as many, being quick."""
    verdict_games: MatchGames = 600
    """Games between the finished models of each two methods."""
    opening_plies: Annotated[int, Field(ge=0, le=20)] = 4
    """Random moves before the players take over."""
    sims: Annotated[int, Field(ge=2, le=100_000)] = 100
    """Simulations a move in matches with search."""
    exam_sims: Annotated[int, Field(ge=2, le=100_000)] = 600
    """Simulations a move on the exam's test split, and against `perfect`."""
    perfect_games: Annotated[int, Field(ge=1, le=10_000)] = 50
    """Games against `perfect`, moving first from the empty board, if that can be solved."""
    seed: Seed = 0
    """Seeds the openings and the players."""


class Range(Strict):
    low: float
    high: float
    log: bool = False

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.low >= self.high:
            raise ValueError("low must be below high")
        if self.log and self.low <= 0:
            raise ValueError("on a log scale, low must be above 0")
        return self


def _range_or_choices(given: Any) -> Any:
    if isinstance(given, dict) and {"low", "high"} <= set(given) <= set(Range.model_fields):
        return Range(**given)
    if isinstance(given, Range) or (isinstance(given, list) and given):
        return given
    raise ValueError("give a list of choices, or a range such as {low: 1, high: 8, log: true}")


class SweepSettings(Strict):
    method: str = "self_play"
    """The method whose settings are searched."""
    space: dict[str, Annotated[Range | list[Any], BeforeValidator(_range_or_choices)]] = Field(
        default={}
    )
    """A list of choices or a range for any of a method's settings, or for `minimax_games.KEY`."""
    cpu_seconds: Annotated[Positive, Field(le=86_400)] = 20.0
    """Each trial trains for as many generations as fit into this."""
    scale: Annotated[float, Field(gt=0, le=1)] = 0.2
    """A trial's generations have this share of the games and the steps."""
    sims: Annotated[int, Field(ge=0, le=100_000)] = 16
    """Simulations a move when a trained network is scored."""
    opponent: PlayerName = "minimax:depth=2"
    """On a board with no exam, networks are scored by the points that they lose to this player."""
    confirm_seeds: Annotated[int, Field(ge=1, le=100)] = 3
    """How many fresh seeds `--apply` trains the best settings and the current ones with."""


class PromotionSettings(Strict):
    least_scores: dict[PlayerName, Share] = Field(default={"random": 0.8, "minimax:depth=2": 0.35})
    """The share of the points that a model must take from each player, alone and with search."""
    floor_games: MatchGames = 400
    """Games in each of those matches."""
    most_mistakes: Share = 0.2
    """The highest mistake rate, alone and with search, on boards that have an exam."""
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


def _board_name(game: str) -> str:
    return name_of(rules_of(game))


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


BoardName = Annotated[str, AfterValidator(_board_name)]
MethodName = Annotated[str, AfterValidator(_method_name)]


class Settings(Strict):
    """All of params.yaml, with the preset applied and each method filled in from `training`."""

    game: BoardName = "connect4"
    """The board: `connect4`, `tictactoe`, `five_in_a_row`, or as in `9x7k4` and `9x9k5_free`."""
    preset: str = NO_PRESET
    """One of `presets`. It replaces the values that you have left at their defaults."""
    scale_to_board: bool = True
    """Whether the counts that you have not changed shrink on a board other than Connect Four's."""
    seeds: Annotated[list[Seed], Field(min_length=1), AfterValidator(_no_repeats)] = Field(
        default=[1]
    )
    """Each method trains once with each seed. With several, intervals cover their variation."""
    cpu_seconds: Annotated[Positive, Field(ge=LEAST_BUDGET, le=10**6)] | None = None
    """[Every method's budget](comparing.md#equal-cost), games included. Its counts then follow."""
    minimax_games: MinimaxGames = MinimaxGames()
    training: TrainingSettings = TrainingSettings()
    methods: Annotated[dict[MethodName, TrainingSettings], Field(min_length=1)]
    exam: ExamSettings = ExamSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    sweep: SweepSettings = SweepSettings()
    promotion: PromotionSettings = PromotionSettings()

    def minimax_games_of(self, method: str) -> MinimaxGames:
        return self.minimax_games.model_copy(update=self.methods[method].minimax_games)
