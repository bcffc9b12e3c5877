"""Stage: measure every model, and compare the methods at equal CPU time."""

from pathlib import Path

from inarow.data.runs import Run
from inarow.evaluation.comparison import compare
from inarow.evaluation.exam import FOLDER
from inarow.evaluation.results import write_evaluation
from inarow.game.rules import rules_of
from inarow.search.solver import has_solver
from inarow.settings.schema import EvaluationSettings
from inarow.support.jobs import Runner
from inarow.tracking.store import locate_model
from inarow_pipelines.engine import run_stage
from inarow_pipelines.plans import read_plan


def evaluate(runner: Runner) -> None:
    plan = read_plan("evaluate")
    rules, methods = rules_of(plan.game), plan.settings.pop("methods")
    runs = {method: [Run(Path(), method, seed) for seed in plan.seeds] for method in methods}
    exam, settings = FOLDER if has_solver(rules) else None, EvaluationSettings(**plan.settings)
    evaluation = compare(rules, settings, runs, exam, Path(), locate_model, runner)
    write_evaluation(evaluation, [runs[method][0].history() for method in methods], Path())


if __name__ == "__main__":
    run_stage("evaluate", evaluate)
