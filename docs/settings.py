"""Writes settings.md from the schema. A test fails when the two differ."""

import json
from pathlib import Path

from pydantic import BaseModel

from inarow.settings.schema import (
    EvaluationSettings,
    ExamSettings,
    MinimaxGames,
    PromotionSettings,
    Settings,
    SweepSettings,
    TrainingSettings,
)

SECTIONS: dict[str, type[BaseModel]] = {
    "Top level": Settings,
    "`training`, and each of `methods`": TrainingSettings,
    "`minimax_games`": MinimaxGames,
    "`exam`": ExamSettings,
    "`evaluation`": EvaluationSettings,
    "`sweep`": SweepSettings,
    "`promotion`": PromotionSettings,
}
INTRODUCTION = """# Settings

Every key of `params.yaml`, with the value that it has when the file leaves it out. Besides these,
`presets` maps names to changes of any of them.
"""


def page() -> str:
    lines = [INTRODUCTION]
    for title, model in SECTIONS.items():
        lines += [f"## {title}\n", "| key | default | meaning |", "|---|---|---|"]
        lines += [
            f"| `{key}` | `{json.dumps(field.default)}` | {field.description} |"
            for key, field in model.model_fields.items()
            if field.description
        ]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), encoding="utf-8")
