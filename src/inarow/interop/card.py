"""The model card of an export. Its text is in card.md."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from inarow import api
from inarow.evaluation.arena import MatchResult
from inarow.game.rules import Rules, name_of
from inarow.network import features
from inarow.network.model import Model
from inarow.players.net import net_player
from inarow.promotion.evidence import EVIDENCE, Floor, read_evidence

GAMES, SIMS = 200, 100


def model_card(rules: Rules, folder: Path) -> str:
    model = Model(folder, rules)
    environment = Environment(
        loader=PackageLoader("inarow.interop", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["percent"] = "{:.1%}".format
    return environment.get_template("card.md").render(
        rules=rules,
        card=model.card,
        built_in=not model.card.settings.get("architecture"),
        feature_count=features.feature_count(rules),
        games=_games(rules),
        opening_plies=_opening_plies(rules),
        matches=_matches(model),
        floors=_floors(model, folder),
    )


def _matches(model: Model) -> dict[tuple[int, str], MatchResult]:
    rules = model.rules
    depth = 4 if rules.moves < 20 else 2  # deeper would take minutes on a wide board
    return {
        (sims, opponent): api.match(
            net_player(model, sims),
            opponent,
            _games(rules),
            opening_plies=_opening_plies(rules),
            game=name_of(rules),
        )
        for sims in (0, SIMS)
        for opponent in ("random", "basic", f"minimax:depth={depth}")
    }


def _floors(model: Model, folder: Path) -> list[Floor]:
    """What the gate measured, if this very model passed through it."""
    if not (folder / EVIDENCE).exists():
        return []
    evidence = read_evidence(folder)
    return evidence.floors if evidence.candidate == model.card.sha256 else []


def _games(rules: Rules) -> int:
    return GAMES if rules.cells < 100 else GAMES // 10  # where each takes ten times as long


def _opening_plies(rules: Rules) -> int:
    return min(4, rules.cells // 4)
