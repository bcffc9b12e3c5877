"""All of params.yaml."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from inarow.settings.base import Seed, Strict
from inarow.settings.evaluation import EvaluationSettings, ExamSettings
from inarow.settings.promotion import PromotionSettings
from inarow.settings.sweep import SweepSettings
from inarow.settings.training import MinimaxGames, Recipe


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


MethodName = Annotated[str, AfterValidator(_method_name)]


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
    sweep: SweepSettings = SweepSettings()
    promotion: PromotionSettings = PromotionSettings()
