"""Stage: make and solve the validation and test positions."""

from inarow.evaluation.exam import FOLDER, SPLITS, split_file, write_exam
from inarow.evaluation.exam_making import make_exam
from inarow.game.rules import rules_of
from inarow.search.solver import has_solver
from inarow.settings.schema import ExamSettings
from inarow.support.jobs import Runner, with_progress
from inarow_pipelines.engine import run_stage
from inarow_pipelines.plans import read_plan


def make_exams(runner: Runner) -> None:
    plan = read_plan("exam")
    rules, settings = rules_of(plan.game), ExamSettings(**plan.settings)
    if not has_solver(rules):
        note = f"{plan.game} is too large to solve, so the exam is skipped."
        FOLDER.mkdir(parents=True, exist_ok=True)
        (FOLDER / "skipped.txt").write_text(f"{note}\n")
        print(note)
        return
    for split in SPLITS:
        shown = with_progress(runner, f"{split} positions")
        exam = make_exam(rules, split, settings.positions, settings.seed, shown)
        write_exam(exam, split_file(split), game=plan.game)
        print(f"{len(exam.positions):,} solved positions in {split_file(split)}")


if __name__ == "__main__":
    run_stage("exam", make_exams)
