"""Stage: measure every model, and compare the methods."""

from pathlib import Path

from inarow.data.runs import Run
from inarow.evaluation.comparison import compare
from inarow.evaluation.exam import FOLDER, SPLITS, split_file
from inarow.evaluation.outputs import headline_metrics, write_evaluation
from inarow.evaluation.results import Evaluation
from inarow.game.rules import rules_of
from inarow.settings.schema import EvaluationSettings
from inarow.tracking.store import locate_model
from inarow_pipelines.runtime.flows import flow, summarize, tasks
from inarow_pipelines.runtime.stage import run_stage


@flow("evaluate")
def evaluate(
    game: str,
    methods: list[str],
    seeds: list[int],
    settings: EvaluationSettings,
    folder: Path,
    project: Path = Path(),
) -> None:
    """Reads runs/ and data/ in `project`, and writes the figures in reports/ below `folder`."""
    rules = rules_of(game)
    runs = {method: [Run(project, method, seed) for seed in seeds] for method in methods}
    exam = project / FOLDER if (project / split_file(SPLITS[0])).exists() else None
    with tasks() as runner:
        evaluation = compare(rules, settings, runs, exam, project, locate_model, runner)
    write_evaluation(evaluation, [runs[method][0].history() for method in methods], folder)
    summarize("\n".join(_line(evaluation, method) for method in methods), shown=False)


def _line(evaluation: Evaluation, method: str) -> str:
    figures = headline_metrics(evaluation, method).items()
    return f"{method}: " + ", ".join(f"{name} {value}" for name, value in figures)


if __name__ == "__main__":
    run_stage("evaluate", evaluate)
