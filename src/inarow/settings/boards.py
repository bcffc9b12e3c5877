"""Fitting the settings, which are sized for Connect Four, to another board and its limits."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from inarow.game.rules import CONNECT_FOUR, Rules, name_of, rules_of
from inarow.players.base import check_opening
from inarow.players.classic import check_depth
from inarow.players.factory import make_player
from inarow.players.registry import check_sims, parse_player
from inarow.search.minimax import moves_tried
from inarow.search.solver import solves_games
from inarow.search.windows import MOST_K, check_windows
from inarow.settings.memory import check_memory
from inarow.settings.schema import MINIMAX, Settings, Strict, TrainingSettings
from inarow.support.errors import InputError

# For each count: the power of the board's share that it is multiplied by, and its least value.
TRAINING = {"generations": (1, 8), "games": (1, 200), "batch_size": (1, 256), "memory": (1, 1000)}
MINIMAX_GAMES = {"games": (3, 200), "opening_plies": (1, 18)}
EVALUATION = {"games": (1.5, 20), "verdict_games": (1, 100)}

DECIDE_SIZES = ("learner", "architecture", "network", "dataset", "teacher", "opponent", "optimizer")
MOST_DENSE_CELLS = {False: 36, True: 80}  # without gravity, and with
# The window network costs and needs about the same on any board. So its counts have fixed factors,
# and its other values replace the defaults.
WINDOW_COUNTS = {
    "games": (0.05, 100),
    "steps": (0.25, 20),
    "batch_size": (0.25, 256),
    "memory": (0.02, 1000),
}
WINDOW_MINIMAX_GAMES = {"games": (0.016, 200), "opening_plies": (0, 18)}
WINDOW_VALUES = {
    "layers": [64, 32],
    "prior_weight": 0.1,  # with more, the policy settles on blocking and never finds an attack
    "mean_weight": 16.0,
    "exploration": 1.5,
    "hindsight": 0.8,
    "learning_rate": 0.025,
    "value_weight": 3.0,
}
LARGE_FREE_BOARD = {
    "sims": 48,
    "opening_plies": 10,
    "open_anywhere": True,
    "random_moves": 0.0,
    "sampled_moves": 0.2,
    "most_plies": 50,
}


def network_for(rules: Rules, training: TrainingSettings) -> str | None:
    """The built-in network that the method trains, if any."""
    if training.learner != "network" or training.architecture:
        return None
    is_large = rules.cells > MOST_DENSE_CELLS[rules.gravity] and rules.k <= MOST_K
    return training.network or ("windows" if is_large else "dense")


def scaled_to_board(
    settings: Settings, is_the_users: Callable[..., bool], tell: Callable[[str], object]
) -> Settings:
    """A smaller board has less to learn, and on a larger one every game costs more.

    `is_the_users` takes the path to a setting, and says whether that must stay as it is.
    """
    rules = rules_of(settings.game)
    ratio = rules.cells / CONNECT_FOUR.cells
    share = min(ratio, 1 / ratio)

    def by_share(counts: dict) -> dict:
        return {name: (share**power, least) for name, (power, least) in counts.items() if share < 1}

    def scaled[Section: Strict](
        section: Section, counts: dict, values: dict, *path: str
    ) -> Section:
        defaults = type(section)()
        suited = {k: v for k, v in values.items() if getattr(section, k) == getattr(defaults, k)}
        for name, (factor, least) in counts.items():
            given = getattr(section, name)
            even = 2 * round(given * factor / 2)  # as a match's games must be
            if max(even, least) < given:
                suited[name] = max(even, least)
        changes = {name: value for name, value in suited.items() if not is_the_users(*path, name)}
        if not changes or not settings.scale_to_board:
            return section
        listed = ", ".join(f"{name} {_shown(value)}" for name, value in changes.items())
        tell(f"Scaled to {settings.game}, {'.'.join(path)} has {listed}.")
        return section.model_copy(update=changes)

    def method(name: str, training: TrainingSettings) -> TrainingSettings:
        if network_for(rules, training) != "windows":
            return scaled(training, by_share(TRAINING), {}, "methods", name)
        if not training.network:
            tell(f"On {settings.game}, methods.{name} trains the window network.")
        values = WINDOW_VALUES | ({} if rules.gravity else LARGE_FREE_BOARD)
        training = training.model_copy(update={"network": "windows"})
        return scaled(training, WINDOW_COUNTS, values, "methods", name)

    matches = by_share(EVALUATION) if ratio > 1 else {}
    is_large = network_for(rules, settings.training) == "windows"
    games = WINDOW_MINIMAX_GAMES if is_large else by_share(MINIMAX_GAMES)
    if ratio > 1:
        factor, least = games["games"]
        games = games | {"games": (factor / _minimax_effort(rules), least)}
    sections = {
        "methods": {name: method(name, training) for name, training in settings.methods.items()},
        MINIMAX: scaled(settings.minimax_games, games, {}, MINIMAX),
        "evaluation": scaled(settings.evaluation, matches, {}, "evaluation"),
    }
    return settings.model_copy(update=sections)


def _minimax_effort(rules: Rules) -> float:
    """Roughly what more its games cost, for more moves than Connect Four's or cells than 15x15."""
    return max(1, moves_tried(rules) / CONNECT_FOUR.moves) ** 3 * max(1, rules.cells / 225) ** 2.5


def _shown(value: Any) -> str:
    return f"{value:,}" if type(value) is int else json.dumps(value)


def check_board_limits(settings: Settings) -> None:
    """Refuses now what a stage would refuse only after others have run."""
    rules, evaluation = rules_of(settings.game), settings.evaluation

    def check(key: str, limit: Callable[..., None], *values: Any) -> None:
        try:
            for value in filter(None, values):
                limit(rules, value)
        except InputError as error:
            raise InputError(f"params.yaml: {key}: {error}") from error

    check("minimax_games.depth", check_depth, settings.minimax_games.depth)
    for name, training in settings.methods.items():
        is_windows = network_for(rules, training) == "windows"
        check(f"methods.{name}.network", lambda rules, _: check_windows(rules), is_windows)
        check(f"methods.{name}", check_sims, training.sims)
        check(f"methods.{name}", _check_player, training.teacher, training.opponent)
        games = settings.minimax_games_of(name)
        check(f"methods.{name}", partial(check_memory, minimax_games=games), training)
        check(f"methods.{name}.minimax_games.depth", check_depth, games.depth)
    check("evaluation", check_sims, evaluation.sims, evaluation.exam_sims)
    check("evaluation.opponents", _check_player, *evaluation.opponents)
    check("evaluation.opening_plies", check_opening, evaluation.opening_plies)


def _check_player(rules: Rules, name: str) -> None:
    kind, options = parse_player(name)
    if kind == "perfect" and not options["nodes"] and not solves_games(rules):
        raise InputError(f"{name_of(rules)} is too large to solve from the first move")
    if "model" in options:  # which may have to be fetched
        check_sims(rules, options.get("sims", 0))
    else:
        make_player(rules, name)
