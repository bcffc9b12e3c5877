"""The report: one HTML file that needs nothing else."""

import base64
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from inarow.evaluation.results import MODES, Evaluation, entrant
from inarow.evaluation.verdict import seed_note, verdict
from inarow.game.rules import rules_of


def write_page(evaluation: Evaluation, figures: Path, file: Path) -> None:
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
    file.write_text(page, encoding="utf-8")
