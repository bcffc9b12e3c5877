"""Stage: draw the figures and write the report."""

from functools import partial

from inarow.evaluation.results import FIGURES, REPORT, read_evaluation
from inarow.report.figures import draw_figures
from inarow.report.page import write_page
from inarow.support.jobs import Job, Runner
from inarow_pipelines.engine import run_stage


def report(runner: Runner) -> None:
    evaluation = read_evaluation()
    list(runner([Job("draw the figures", partial(draw_figures, evaluation, FIGURES))]))
    list(runner([Job("write the page", partial(write_page, evaluation, FIGURES, REPORT))]))


if __name__ == "__main__":
    run_stage("report", report)
