"""A study's curves: reading them from the trainings, and drawing them."""

from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from inarow.data.runs import Run
from inarow.report.figures import COLOURS, EFFORTS, draw_band, label_axes, save, style_of
from inarow.study.results import Standings
from inarow.study.settings import Curve
from inarow.support.errors import InputError

SPANS = 20  # a running mean covers one of so many parts of the run


def metric_of(runs: list[Run], metric: str) -> NDArray[np.float64]:
    """Shape (seeds, generations)."""
    rows = [[g.metrics for g in run.history().generations[1:]] for run in runs]
    if metric not in rows[0][0]:
        raise InputError(f"{runs[0].method} has no metric {metric}, only {', '.join(rows[0][0])}")
    return np.array([[metrics.get(metric, np.nan) for metrics in row] for row in rows])


def span_of(generations: int) -> int:
    return max(1, generations // SPANS)


def draw_plots(
    curves: list[Curve], runs: dict[str, list[Run]], races: list[Standings], folder: Path
) -> list[Path]:
    kinds = {
        "curve": [_training_curve(runs, curve) for curve in curves],
        "race": [_race(standings) for standings in races],
    }
    files = []
    for kind, figures in kinds.items():
        for number, figure in enumerate(figures, 1):
            figure.axes[0].legend(frameon=False)
            files.append(folder / f"{kind}-{number}.png")
            save(figure, files[-1])
    return files


def _training_curve(runs: dict[str, list[Run]], curve: Curve) -> Figure:
    """Every generation of the first seed, and each seed's running mean."""
    methods = list(filter(None, (curve.as_published, curve.best)))
    figure = Figure((10, 3.4), layout="constrained")
    figure.suptitle(curve.name)
    for place, method in enumerate(methods, 1):
        axes = figure.add_subplot(1, len(methods), place)
        for metric, colour in zip(curve.metrics, cycle(COLOURS[2:])):
            values = metric_of(runs[method], metric)
            numbers, span = np.arange(values.shape[1]) + 1, span_of(values.shape[1])
            means = np.lib.stride_tricks.sliding_window_view(values, span, axis=1).mean(axis=2)
            axes.plot(numbers, values[0], color=colour, alpha=0.25, linewidth=0.6)
            lines = axes.plot(numbers[span - 1 :], means.T, color=colour, linewidth=1.2)
            lines[0].set_label(f"{metric}: each seed's {span}-generation mean")
        axes.set(title=method, xlabel="generation")
        if all(metric.startswith("wins/") for metric in curve.metrics):
            axes.set_ylabel("wins")
            axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _race(standings: Standings) -> Figure:
    figure = Figure((10, 3.8), layout="constrained")
    figure.suptitle(standings.name)
    for axes, effort in zip(figure.subplots(1, 2), EFFORTS, strict=True):
        for number, (method, points) in enumerate(standings.curves.items()):
            x = [getattr(point, effort) for point in points]
            rows = [(point.score.value, *point.score.interval) for point in points]
            draw_band(axes, x, rows, style_of(number) | {"label": method})
        axes.set_ylabel("score (a draw counts as half a win)")
        label_axes(axes, effort)
    return figure
