"""Flow: decide whether a model replaces the champion."""

from inarow.game.rules import name_of, rules_of
from inarow.promotion.evidence import Evidence, summary
from inarow.promotion.project import Champions
from inarow.settings.params import PARAMS, load_settings
from inarow.support.project import project_root
from inarow.tracking.store import locate_model
from inarow_pipelines.runtime.flows import flow, summarize, tasks


@flow("promote")
def promote(
    model: str | None, game: str | None = None, new_line: bool = False, dry_run: bool = False
) -> Evidence:
    """Judges a model folder or MLflow URI, and installs and registers it if it passes.

    With no model it judges the champion before the present one, which is a rollback.
    """
    settings = load_settings(project_root() / PARAMS)
    rules = rules_of(game or settings.game)
    with tasks(is_local=True) as runner:
        champions = Champions(project_root(), settings.promotion, dry_run, runner)
        if model is None:
            evidence = champions.roll_back(rules)
        else:
            board = name_of(rules) if game else None
            evidence = champions.promote(locate_model(rules, model), new_line, board)
    summarize(summary(evidence), shown=False)
    return evidence
