"""Flow: train on from the champion with a fresh seed, evaluate the result, and put it to the gate.

    from inarow_pipelines.retrain import retrain

    if __name__ == "__main__":  # each run's process imports this script again
        retrain.serve(cron="0 3 * * 1")

It works in a temporary folder, so a new champion is all that it changes in the project.
"""

import secrets
from pathlib import Path
from tempfile import TemporaryDirectory

from inarow.data.inputs import collect_inputs, named_models
from inarow.game.rules import rules_of
from inarow.network.model import CHAMPION
from inarow.players.casual import has_champion
from inarow.promotion.evidence import Evidence, summary
from inarow.settings.boards import check_board_limits
from inarow.settings.params import PARAMS, load_settings
from inarow.settings.schema import MINIMAX
from inarow.support.errors import InputError
from inarow.support.project import project_root
from inarow.tracking.store import locate_model
from inarow_pipelines.evaluate import evaluate
from inarow_pipelines.exam import exam
from inarow_pipelines.minimax_games import minimax_games
from inarow_pipelines.more_minimax_games import more_minimax_games
from inarow_pipelines.own_games import own_games
from inarow_pipelines.promote import promote
from inarow_pipelines.publish import publish
from inarow_pipelines.report import report
from inarow_pipelines.runtime.flows import flow, summarize
from inarow_pipelines.train import train


@flow()
def retrain(
    method: str = "self_play", preset: str | None = None, seed: int | None = None
) -> Evidence:
    """`preset` replaces the one in params.yaml for the training, but not for the gate."""
    settings = load_settings(project_root() / PARAMS, preset, tell=print)
    check_board_limits(settings)
    if method not in settings.methods:
        raise InputError(f"no method is called {method!r}: try {', '.join(settings.methods)}")
    if seed is not None and not 0 <= seed < 2**32:
        raise InputError(f"the seed must be from 0 to {2**32 - 1:,}, not {seed}")
    game, rules, training = settings.game, rules_of(settings.game), settings.methods[method]
    seeds = [secrets.randbelow(2**31) if seed is None else seed]
    if has_champion(rules):
        training = training.model_copy(update={"init_from": CHAMPION})
    dataset, games = training.stored_games, settings.minimax_games_of(method)
    budget = settings.cpu_seconds

    with TemporaryDirectory(prefix="inarow-") as name:
        folder, inputs = Path(name), Path(name, "inputs")
        if dataset == MINIMAX:
            minimax_games(game, games, folder, budget)
        elif training.own_games:
            own_games(game, [training.own_games], folder)
        elif dataset:
            more_minimax_games(game, {dataset: games}, folder, budget)
        collect_inputs(rules, named_models(training), dataset, locate_model, folder, inputs)
        model = train(game, method, training, seeds, folder, inputs, games, settings.preset, budget)
        exam(game, settings.exam, folder)
        evaluate(game, [method], seeds, settings.evaluation, folder, project=folder)
        report(folder, folder, settings.preset, settings.exam)
        publish(settings.preset, settings.exam, project=folder, aliases=False)
        evidence = promote(str(model))
    summarize(f"Seed {seeds[0]}.\n\n{summary(evidence)}", shown=False)
    return evidence
