"""The report: one HTML file that needs nothing else."""

import base64
import json
from functools import partial
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from inarow.evaluation.differences import SCORE, TEST_MISTAKES, VALIDATION_MISTAKES
from inarow.evaluation.results import CURVE_OPPONENT, FIGURES, MODES, REPORT, Evaluation, entrant
from inarow.evaluation.standing import plain_rating
from inarow.evaluation.statistics import interval_text
from inarow.evaluation.verdict import cautions, seed_note, verdict
from inarow.game.rules import rules_of
from inarow.report.figures import draw_figures
from inarow.settings.schema import ExamSettings

NOT_USED = "not used"
RECORDS = ("preset", "code_hash", "inputs_hash")  # among a method's settings, but not set for it
PLAYERS = {"teacher": None, "opponent": None}  # to have none is a choice too


def write_report(
    evaluation: Evaluation,
    project: Path,
    preset: str | None = None,
    exam: ExamSettings | None = None,
) -> None:
    """Writes the page, and its figures as files too."""
    figures = project / FIGURES
    draw_figures(evaluation, figures)

    def picture(name: str) -> str:
        content = base64.b64encode((figures / f"{name}.png").read_bytes()).decode()
        return f"data:image/png;base64,{content}"

    environment = Environment(
        loader=PackageLoader("inarow.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = lambda share, digits=1: f"{share:.{digits}%}"
    environment.filters["whole"] = lambda number: f"{round(number):,}"
    environment.filters["ends"] = interval_text
    environment.filters["points"] = lambda share: f"{100 * share:+z.2f}"
    settings, of_methods = evaluation.settings, method_settings(evaluation)
    environment.filters["measure"] = {
        TEST_MISTAKES.format("search"): f"test mistakes, {settings.exam_sims} simulations",
        TEST_MISTAKES.format("alone"): "test mistakes, no search",
        VALIDATION_MISTAKES: f"validation mistakes, {settings.sims} simulations",
        SCORE: f"score against {CURVE_OPPONENT}, no search",
    }.get
    shared = settings.flat("evaluation") | (exam.flat("exam") if exam and evaluation.exams else {})
    page = environment.get_template("page.html").render(
        evaluation,
        rules=rules_of(evaluation.game),
        exams=evaluation.exams,
        verdict=verdict(evaluation),
        verdict_alone=verdict(evaluation, "alone"),
        duels=evaluation.duels,
        cautions=cautions(evaluation),
        plain_rating=partial(plain_rating, evaluation),
        preset=preset,
        of_methods=of_methods,
        differing=differing(of_methods),
        shared={key: [_shown(value)] for key, value in shared.items()},
        seed_note=seed_note(evaluation),
        modes=MODES,
        entrant=entrant,
        picture=picture,
    )
    (project / REPORT).write_text(page, encoding="utf-8")


def method_settings(evaluation: Evaluation) -> dict[str, list[str]]:
    """For each setting that any method uses, every method's value."""
    each = [PLAYERS | found.settings for found in evaluation.methods.values()]
    keys = dict.fromkeys(key for own in each if own != PLAYERS for key in own)
    return {key: [_shown(own.get(key, NOT_USED)) for own in each] for key in keys}


def differing(settings: dict[str, list[str]]) -> dict[str, list[str]]:
    return {
        key: values
        for key, values in settings.items()
        if len(set(values) - {NOT_USED}) > 1 and key not in RECORDS
    }


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
