"""Stage: add to MLflow what it lacks of the outputs, and say the verdict.

A training logs itself as it runs. But DVC's cache can restore one that this MLflow never saw.
"""

from functools import partial
from pathlib import Path

from inarow.data.runs import Run
from inarow.evaluation.results import EVALUATION, REPORT, read_evaluation
from inarow.evaluation.verdict import verdict_text
from inarow.settings.schema import ExamSettings
from inarow.support.errors import run_command
from inarow.support.jobs import Job
from inarow.tracking.evaluation import evaluation_identity, log_evaluation
from inarow.tracking.registry import find_version, move_alias, version_of_alias
from inarow.tracking.runs import Tracker
from inarow.tracking.store import reaching_mlflow
from inarow.tracking.training import identity_of, restore_training
from inarow_pipelines.runtime.flows import flow, summarize, tasks
from inarow_pipelines.runtime.outputs import clear_resume_folders, dvc_repository
from inarow_pipelines.runtime.stage import read_plan


@flow("publish")
def publish(preset: str, exam: ExamSettings, project: Path = Path(), aliases: bool = True) -> None:
    """`aliases` says whether each method's alias in the registry moves to its model here."""
    with reaching_mlflow(), tasks() as runner:
        jobs = _missing(preset, exam, project, aliases)
        for job in jobs:  # one at a time, since each needs those before it
            list(runner([job]))
    summarize("\n".join([_verdict(project), "", *(job.name for job in jobs)]), shown=False)


def _missing(preset: str, exam: ExamSettings, project: Path, aliases: bool) -> list[Job]:
    evaluation, jobs = read_evaluation(project / EVALUATION), []
    tracker = Tracker(evaluation.game)
    for method in evaluation.methods:
        for seed in evaluation.seeds:
            run = Run(project, method, seed)
            version = find_version(tracker, run.final_model())
            if not version or not tracker.find(identity_of(run)):
                work = partial(restore_training, tracker, run)
                jobs.append(Job(f"restore {method}, seed {seed}", work, repeatable=False))
            has_alias = version and version_of_alias(tracker, method) == str(version.version)
            if aliases and seed == evaluation.seeds[0] and not has_alias:
                move = partial(move_alias, tracker, method, run.final_model())
                jobs.append(Job(f"alias {method}", move))
    if not tracker.find(evaluation_identity(project)):
        params = {"preset": preset, **(exam.flat("exam") if evaluation.exams else {})}
        work = partial(log_evaluation, tracker, evaluation, project, params)
        jobs.append(Job("log the evaluation", work, repeatable=False))
    return jobs


def _verdict(project: Path) -> str:
    return verdict_text(read_evaluation(project / EVALUATION))


def main() -> None:
    with dvc_repository() as repo:
        clear_resume_folders(repo)
    planned = read_plan("publish").parameters
    preset, exam = planned["preset"], ExamSettings(**planned["exam"])
    with reaching_mlflow():
        has_work = _missing(preset, exam, Path(), aliases=True)
    if has_work:  # this runs on every `dvc repro`, and starting Prefect takes seconds
        publish(preset, exam)
    print(
        f"\n{_verdict(Path())}\nOpen {REPORT} for the full report, or run `inarow ui` for MLflow."
    )


if __name__ == "__main__":
    run_command(main)
