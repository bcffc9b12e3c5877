"""The settings of `inarow sweep`."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from inarow.settings.base import PlayerName, Positive, Strict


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
