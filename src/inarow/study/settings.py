"""A study's settings file: the methods to train, and what to measure. See docs/studies.md."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, ValidationError, model_validator

from inarow.players.registry import parse_player
from inarow.settings.params import describe_problem, merged, read_yaml, with_whole_methods
from inarow.settings.schema import (
    BoardName,
    MatchGames,
    MethodName,
    PlayerName,
    Settings,
    Share,
    Strict,
    TrainingSettings,
)
from inarow.support.errors import InputError
from inarow.support.project import bundled

STUDIES = "studies"
AGAINST = " against "


def _valid_pairing(text: str) -> str:
    if len(names := text.split(AGAINST)) != 2:
        raise ValueError(f"name two players, as in `basic{AGAINST}random`")
    for name in names:
        parse_player(name)
    return text


Pairing = Annotated[str, AfterValidator(_valid_pairing)]


class Terms(Strict):
    """How a match is played."""

    games: MatchGames = 200
    """Games for each training seed."""
    opening_plies: Annotated[int, Field(ge=0, le=20)] = 4
    """Random moves before the players take over."""
    moving_first: bool = False
    """Whether the first-named player always moves first. If not, the colours alternate."""
    random_moves: Share = 0.0
    """The share of that player's moves that are random."""


class Figure(Terms):
    """A share of a match's games. A player's `model` may be METHOD, or METHOD/untrained."""

    name: str
    measure: Literal["wins", "draws", "losses", "score"] = "wins"
    published: Share | None = None
    as_published: Pairing | None = None
    best: Pairing | None = None
    target: Share | None = None
    """What the best form must reach: at least this, or for losses at most."""


class Curve(Strict):
    """Metrics of each generation of training, drawn with their mean over a twentieth of the run."""

    name: str
    metrics: Annotated[list[str], Field(min_length=1)]
    as_published: MethodName
    best: MethodName | None = None
    published: Annotated[list[Share], Field(min_length=2, max_length=2)] | None = None
    """The first metric's mean at the start and at the end."""


class Race(Terms):
    """Each checkpoint's score, with no search. The first method is compared with every other."""

    name: str
    methods: Annotated[list[MethodName], Field(min_length=2)]
    opponent: PlayerName


class Study(Strict):
    name: str
    """The file's, without .yaml."""
    title: str
    game: BoardName = "connect4"
    seeds: Annotated[list[int], Settings.model_fields["seeds"]]
    training: TrainingSettings = TrainingSettings()
    """What all methods share."""
    methods: dict[MethodName, TrainingSettings]
    match: Terms = Terms()
    """What all figures and races share."""
    figures: list[Figure] = Field(default=[])
    curves: list[Curve] = Field(default=[])
    races: list[Race] = Field(default=[])

    @model_validator(mode="after")
    def _sound_methods(self) -> Self:
        named = [name for curve in self.curves for name in (curve.as_published, curve.best)]
        for name in filter(None, named + [name for race in self.races for name in race.methods]):
            if name not in self.methods:
                raise ValueError(f"{name} is not one of the methods")
        for name, settings in self.methods.items():
            if settings.dataset:
                raise ValueError(f"methods.{name}: a study has no dataset, so name a teacher")
        return self


def bundled_studies() -> dict[str, Path]:
    return {file.stem: file for file in sorted(bundled(STUDIES).glob("*.yaml"))}


def find_study(name: str) -> Path:
    """A path, or the name of a study in this folder's studies/, or of one of inarow's."""
    known = bundled_studies() | {file.stem: file for file in Path(STUDIES).glob("*.yaml")}
    if name not in known and not Path(name).is_file():
        raise InputError(f"unknown study {name!r}: name a file, or one of {', '.join(known)}")
    return known.get(name, Path(name))


def load_study(file: Path) -> Study:
    params = with_whole_methods(read_yaml(file)) | {"name": file.stem}
    for section in ("figures", "races"):
        if isinstance(params.get(section), list):
            params[section] = [merged(params.get("match", {}), own) for own in params[section]]
    try:
        return Study.model_validate(params)
    except ValidationError as error:
        problem = error.errors()[0]
        if not problem["loc"]:
            raise InputError(f"{file}: {problem['ctx']['error']}") from error
        in_recipe = problem["loc"][0] in ("training", "methods")
        if problem["type"] == "extra_forbidden" and not in_recipe:
            path = ".".join(map(str, problem["loc"]))
            raise InputError(f"{file}: {path} is not a setting") from error
        raise InputError(f"{file}: {describe_problem(problem)}") from error
