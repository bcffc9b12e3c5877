"""Stage: make and solve the validation and test positions."""

from inarow.evaluation.exam import SPLITS, split_file
from inarow.evaluation.exam_files import write_exam
from inarow.evaluation.exam_making import make_exam
from inarow.game.rules import rules_of
from inarow.jobs import Runner, with_progress
from inarow.settings.evaluation import ExamSettings
from inarow_pipelines.engine import run_stage
from inarow_pipelines.plans import read_plan


def make_exams(runner: Runner) -> None:
    plan = read_plan("exam")
    settings = ExamSettings(**plan.settings)
    for split in SPLITS:
        shown = with_progress(runner, f"{split} positions")
        exam = make_exam(rules_of(plan.game), split, settings.positions, settings.seed, shown)
        write_exam(exam, split_file(split))
        print(f"{len(exam.positions):,} solved positions in {split_file(split)}")


if __name__ == "__main__":
    run_stage("exam", make_exams)
