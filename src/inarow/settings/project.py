"""All of params.yaml."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from inarow.game.rules import name_of, rules_of
from inarow.settings.base import Seed, Strict
from inarow.settings.evaluation import EvaluationSettings, ExamSettings
from inarow.settings.promotion import PromotionSettings
from inarow.settings.sweep import SweepSettings
from inarow.settings.training import MinimaxGames, Recipe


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
    scale_to_board: bool = True
    """Whether `dvc repro` shrinks the budgets on boards of another size than Connect Four's."""
    seeds: Annotated[list[Seed], Field(min_length=1), AfterValidator(_no_repeats)] = Field(
        default=[1]
    )
    """Each method trains once with each seed. With several, intervals cover their variation."""
    minimax_games: MinimaxGames = MinimaxGames()
    training: Recipe = Recipe()
    methods: Annotated[dict[MethodName, Recipe], Field(min_length=1)]
    exam: ExamSettings = ExamSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    sweep: SweepSettings = SweepSettings()
    promotion: PromotionSettings = PromotionSettings()
