"""Stage: check params.yaml and the outputs, and write each stage's plan.

It runs on every `dvc repro` and does no work, so it is no flow: starting Prefect takes seconds.
"""

import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dvc.exceptions import DvcException
from dvc.repo import Repo

from inarow.data.inputs import (
    code_of_players,
    models_of_players,
    named_code,
    named_models,
    named_programs,
    programs_of_players,
)
from inarow.data.reader import split_name
from inarow.game.rules import rules_of
from inarow.network.model import Model, study_modules
from inarow.settings.boards import check_board_limits
from inarow.settings.params import load_settings
from inarow.settings.schema import MINIMAX, Settings
from inarow.support.errors import InputError, run_command
from inarow.support.files import key_of, write_whole
from inarow.tracking.store import is_uri, locate_model
from inarow_pipelines.runtime.outputs import (
    clear_resume_folders,
    dvc_repository,
    output_paths,
    refuse_to_lose_files,
)
from inarow_pipelines.runtime.stage import READY, Plan, make_plan, stage_of

OLD_STAGES = "this dvc.yaml is from inarow 0.1: rename it and .dvcignore, then run `inarow init`"


def plan() -> None:
    if sys.argv[1:]:
        raise InputError(OLD_STAGES)
    settings = load_settings(tell=print)
    check_board_limits(settings)
    if settings.cpu_seconds:
        print(f"Each method's counts are resized to take {settings.cpu_seconds:,g} CPU seconds.")
    with dvc_repository() as repo:
        _check_inputs(repo, settings)
        refuse_to_lose_files(repo)
        clear_resume_folders(repo)
    for stage, stage_plan in plan_stages(settings).items():
        stage_plan.write(stage)
    for method in settings.methods:
        write_whole(READY / method / ".keep", b"")  # DVC warns of an empty folder


def plan_stages(settings: Settings) -> dict[str, Plan]:
    game, seeds, methods = settings.game, settings.seeds, settings.methods
    budget = {"cpu_seconds": settings.cpu_seconds}
    sets = {
        str(training.stored_games): settings.minimax_games_of(method)
        for method, training in methods.items()
        if training.dataset == MINIMAX
    }
    more_sets = {name: sets[name] for name in sorted(sets) if name != MINIMAX}
    files = sorted(filter(None, (training.own_games for training in methods.values())))

    def plan_of(flow: str, parameters: dict, code: Iterable[str] = (), **inputs: list[str]) -> Plan:
        return make_plan({"game": game} | parameters, [f"inarow_pipelines.{flow}", *code], **inputs)

    named = {"preset": settings.preset, "exam": settings.exam}
    plans = {
        MINIMAX: plan_of(MINIMAX, {"settings": sets.get(MINIMAX)} | budget),
        "more_minimax_games": plan_of("more_minimax_games", {"sets": more_sets} | budget),
        "own_games": plan_of("own_games", {"files": list(dict.fromkeys(files))}, files=files),
        "exam": plan_of("exam", {"settings": settings.exam}),
        "report": make_plan(named, ["inarow_pipelines.report"]),
        "publish": make_plan(named, []),
    }
    played = []  # the code that plays the trained models, where that is not the core's
    for method, training in methods.items():
        models = named_models(training)
        dataset = training.stored_games
        stage = dataset and stage_of(dataset)
        plans[f"plan_training@{method}"] = plan_of(
            "plan_training",
            {
                "models": models,
                "dataset": dataset,
                "dataset_plan": stage and key_of(plans[stage].model_dump(mode="json")),
            },
            models=models,
        )
        plans[f"train@{method}"] = plan_of(
            "train",
            {
                "method": method,
                "settings": training,
                "seeds": seeds,
                "minimax_games": sets.get(str(dataset)),
                **budget,
            },
            [*named_code(training), *study_modules(training), *_code_of_models(game, models)],
            files=list(named_programs(training)),
        )
        played += study_modules(training)
    opponents = models_of_players(settings.evaluation.opponents)
    plans["evaluate"] = plan_of(
        "evaluate",
        {"methods": list(methods), "seeds": seeds, "settings": settings.evaluation},
        [
            *code_of_players(settings.evaluation.opponents),
            *_code_of_models(game, opponents),
            *played,
        ],
        models=opponents,
        files=list(programs_of_players(settings.evaluation.opponents)),
    )
    return plans


def _code_of_models(game: str, names: list[str]) -> list[str]:
    rules = rules_of(game)
    cards = (Model(locate_model(rules, name), rules).card for name in names)
    return [module for card in cards for module in study_modules(card)]


def _check_inputs(repo: Repo, settings: Settings) -> None:
    """The user's files and models must be there, and not where DVC would delete them."""
    named = [
        ("evaluation.opponents", name) for name in models_of_players(settings.evaluation.opponents)
    ]
    for method, training in settings.methods.items():
        files = [str(split_name(training.own_games)[0])] if training.own_games else []
        named += [(f"methods.{method}", name) for name in (*named_models(training), *files)]
    for key, name in named:
        path = Path(name).expanduser()
        if any(path.resolve().is_relative_to(output) for output in output_paths(repo)):
            raise InputError(f"params.yaml: {key}: the pipeline overwrites {name}, so name a copy")
        if not is_uri(name) and not path.exists():
            with suppress(DvcException):  # an experiment's copy lacks what `dvc add` keeps
                repo.checkout([name])


if __name__ == "__main__":
    run_command(plan)
