"""The report: one HTML file that needs nothing else."""

import base64
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from inarow.evaluation.results import FIGURES, MODES, REPORT, Evaluation, entrant
from inarow.evaluation.verdict import seed_note, verdict
from inarow.game.rules import rules_of
from inarow.report.figures import draw_figures


def write_report(evaluation: Evaluation, project: Path) -> None:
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
    page = environment.get_template("page.html").render(
        evaluation,
        rules=rules_of(evaluation.game),
        exams=evaluation.exams,
        verdict=verdict(evaluation),
        verdict_alone=verdict(evaluation, "alone"),
        seed_note=seed_note(evaluation),
        modes=MODES,
        entrant=entrant,
        picture=picture,
    )
    (project / REPORT).write_text(page, encoding="utf-8")
