"""`inarow promote`."""

import json
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from inarow.cli.options import add_json
from inarow.support.errors import InputError, redact

if TYPE_CHECKING:
    from inarow.promotion.evidence import Evidence

REJECTED = 3


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = f"exit status: 0 promoted, {REJECTED} rejected, 2 bad input"
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("model", metavar="MODEL", nargs="?", help="a model folder or an MLflow URI")
    what.add_argument("--rollback", action="store_true", help="restore the champion before this")
    what.add_argument("--mirror", action="store_true", help="bring MLflow in line with champion/")
    what.add_argument(
        "--check",
        metavar="COMMIT",
        help="judge the champions that a commit or branch proposes, and change nothing",
    )
    parser.add_argument(
        "--new-line",
        action="store_true",
        help="start your own line of champions: MODEL needs only the floors",
    )
    parser.add_argument("--dry-run", action="store_true", help="decide, but change nothing")
    parser.add_argument("--game", help="the board (default: the model's, or else the project's)")
    add_json(parser)


def run(given: Namespace) -> None:
    if given.new_line and given.model is None:
        raise InputError("--new-line needs a MODEL")
    if given.dry_run and given.mirror:
        raise InputError("--mirror has no dry run")

    from inarow.game.rules import rules_of
    from inarow.promotion.project import Champions
    from inarow.settings.params import PARAMS, load_settings
    from inarow.support.project import project_root
    from inarow.tracking.store import locate_model

    settings = load_settings(project_root() / PARAMS)
    champions, model = Champions(project_root(), settings.promotion), given.model
    if given.mirror:
        _show_versions(dict(champions.mirror()), given.json)
    elif given.check is not None:
        if not (decisions := list(champions.check(given.check))):
            print("That commit proposes no new champion.", file=sys.stderr)
        show_decisions(decisions, given.json, installed=False)
    else:
        from inarow_pipelines.promote import promote

        if model and redact(model) != model:  # Prefect would store its credentials
            model = str(locate_model(rules_of(given.game or settings.game), model))
        evidence = promote(model, given.game, given.new_line, given.dry_run)
        show_decisions([evidence], given.json, not given.dry_run)


def show_decisions(decisions: list[Evidence], as_json: bool, installed: bool) -> None:
    from inarow.promotion.evidence import summary

    for evidence in decisions:
        print(evidence.model_dump_json() if as_json else summary(evidence))
        if evidence.passed and installed:
            print(f"Promoted. Commit champion/{evidence.game} to keep it.", file=sys.stderr)
    if not all(evidence.passed for evidence in decisions):
        sys.exit(REJECTED)


def _show_versions(versions: dict[str, str], as_json: bool) -> None:
    lines = [f"{board}: the champion is version {version}" for board, version in versions.items()]
    print(json.dumps(versions) if as_json else "\n".join(lines) or "There is no champion yet.")
