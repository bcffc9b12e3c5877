"""Stage: draw the figures and write the report."""

from functools import partial
from pathlib import Path

from inarow.evaluation.results import EVALUATION, REPORT, read_evaluation
from inarow.evaluation.verdict import verdict
from inarow.report.page import write_report
from inarow.settings.schema import ExamSettings
from inarow.support.jobs import Job
from inarow_pipelines.runtime.flows import flow, summarize, tasks
from inarow_pipelines.runtime.stage import run_stage


@flow("report")
def report(
    folder: Path,
    project: Path = Path(),
    preset: str | None = None,
    exam: ExamSettings | None = None,
) -> None:
    """Reads the evaluation in `project`, and writes the page and its figures below `folder`.

    `preset` and `exam` are only named on the page.
    """
    evaluation = read_evaluation(project / EVALUATION)
    write = partial(write_report, evaluation, folder, preset, exam)
    with tasks() as runner:
        list(runner([Job("write the report", write)]))
    summarize(f"{verdict(evaluation).headline}\nThe page is {REPORT}.", shown=False)


if __name__ == "__main__":
    run_stage("report", report)
