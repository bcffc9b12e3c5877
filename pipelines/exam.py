"""Stage: make and solve the validation and test positions."""

from pathlib import Path

from inarow.evaluation.exam import FOLDER, SPLITS, split_file, write_exam
from inarow.evaluation.exam_making import exam_note, has_exam, make_exam
from inarow.game.rules import rules_of
from inarow.settings.schema import ExamSettings
from inarow.support.files import write_whole
from inarow.support.jobs import with_progress
from inarow_pipelines.runtime.flows import flow, summarize, tasks
from inarow_pipelines.runtime.stage import run_stage


@flow("exam")
def exam(game: str, settings: ExamSettings, folder: Path) -> None:
    """Writes data/exam below `folder`."""
    rules = rules_of(game)
    note, lines = exam_note(rules), []
    if not has_exam(rules):
        write_whole(folder / FOLDER / "skipped.txt", f"{note}\n".encode())
        return summarize(note)
    with tasks() as runner:
        for split in SPLITS:
            shown = with_progress(runner, f"{split} positions")
            made = make_exam(rules, split, settings.positions, settings.seed, shown)
            write_exam(made, folder / split_file(split), game=game)
            lines.append(f"{len(made.positions):,} solved positions in {split_file(split)}")
    summarize("\n".join([*lines, note]).strip())


if __name__ == "__main__":
    run_stage("exam", exam)
