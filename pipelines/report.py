"""Stage: draw the figures and write the report."""

from functools import partial
from pathlib import Path

from inarow.evaluation.results import read_evaluation
from inarow.report.page import write_report
from inarow.support.jobs import Job, Runner
from inarow_pipelines.engine import run_stage


def report(runner: Runner) -> None:
    list(runner([Job("write the report", partial(write_report, read_evaluation(), Path()))]))


if __name__ == "__main__":
    run_stage("report", report)
