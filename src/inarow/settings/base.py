"""What all sections of params.yaml are built from."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from inarow.players.names import parse_player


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
