"""From a study's finished trainings to its results."""

from pathlib import Path

from inarow.data.runs import Run
from inarow.study.cast import Cast
from inarow.study.curves import curve_findings, run_race
from inarow.study.matches import measure_figures
from inarow.study.plots import draw_plots
from inarow.study.results import Cost, Results
from inarow.support.jobs import Runner, with_progress


def measure(cast: Cast, runner: Runner, plots: Path) -> Results:
    study = cast.study
    in_training = [finding for curve in study.curves for finding in curve_findings(cast, curve)]
    races = [run_race(cast, race, runner) for race in study.races]
    return Results(
        study=study.name,
        title=study.title,
        seeds=study.seeds,
        findings=measure_figures(cast, with_progress(runner, "matches")) + in_training,
        races=races,
        training={method: _cost(runs) for method, runs in cast.runs.items()},
        plots=draw_plots(cast, races, plots),
    )


def _cost(runs: list[Run]) -> Cost:
    ends = [run.history().generations[-1] for run in runs]
    return Cost(
        games=ends[0].games,
        cpu_seconds=[end.cpu_seconds for end in ends],
        wall_seconds=[end.wall_seconds for end in ends],
        models=[run.final_model() for run in runs],
    )
