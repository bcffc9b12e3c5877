"""`inarow study`."""

from argparse import ArgumentParser, Namespace

from inarow.cli.options import add_json
from inarow.support.project import bundled


def add_arguments(parser: ArgumentParser) -> None:
    names = ", ".join(sorted(file.stem for file in bundled("studies").glob("*.yaml")))
    parser.add_argument("name", metavar="NAME", help=f"a settings file, or one of {names}")
    parser.epilog = "Its work stays in study_runs/, and is used again for as long as it is valid."
    add_json(parser)


def run(given: Namespace) -> None:
    from inarow.study.measure import check_players
    from inarow.study.settings import find_study, load_study
    from inarow.tracking.store import locate_model

    check_players(load_study(find_study(given.name)), locate_model)  # before a server starts

    from inarow.study.results import describe
    from inarow_pipelines.study import study

    results = study(given.name)
    print(results.model_dump_json() if given.json else describe(results))
