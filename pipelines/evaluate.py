"""Stage: measure every model, and compare the methods at equal CPU time."""

from pathlib import Path

from inarow.data.runs import Run
from inarow.evaluation.curves import measure_curve
from inarow.evaluation.duels import play_duels
from inarow.evaluation.exam import SPLITS, split_file
from inarow.evaluation.exam_files import read_exam
from inarow.evaluation.final_exam import sit_exam
from inarow.evaluation.lineup import Lineup
from inarow.evaluation.metrics import write_metrics
from inarow.evaluation.results import EVALUATION, Evaluation, MethodFindings
from inarow.evaluation.tournament import play_tournament
from inarow.game.rules import rules_of
from inarow.search.solver import has_solver
from inarow.settings.schema import EvaluationSettings
from inarow.support.jobs import Runner, with_progress
from inarow.tracking.store import locate_model
from inarow_pipelines.engine import run_stage
from inarow_pipelines.plans import read_plan


def evaluate(runner: Runner) -> None:
    plan = read_plan("evaluate")
    rules, methods = rules_of(plan.game), plan.settings.pop("methods")
    runs = {method: [Run(Path(), method, seed) for seed in plan.seeds] for method in methods}
    lineup = Lineup(rules, EvaluationSettings(**plan.settings), runs, locate_model)
    validation, test = (
        read_exam(rules, split_file(split)) if has_solver(rules) else None for split in SPLITS
    )

    meetings, ratings = play_tournament(lineup, with_progress(runner, "tournament"))
    duels = play_duels(lineup, with_progress(runner, "duels at equal CPU time"))
    findings = {
        method: MethodFindings(
            curve=measure_curve(
                lineup, method, validation, with_progress(runner, f"{method}'s checkpoints")
            ),
            exam=test and sit_exam(lineup, method, test, with_progress(runner, f"{method}'s exam")),
            games=runs[method][0].history().summary,
        )
        for method in methods
    }
    evaluation = Evaluation(
        game=plan.game,
        seeds=plan.seeds,
        settings=lineup.settings,
        methods=findings,
        duels=duels,
        meetings=meetings,
        ratings=ratings,
    )
    write_metrics(evaluation, [runs[method][0].history() for method in methods])
    EVALUATION.write_text(evaluation.model_dump_json(indent=1))


if __name__ == "__main__":
    run_stage("evaluate", evaluate)
