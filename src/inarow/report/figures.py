"""The figures of the report, and the look that those of studies and sweeps share with them."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from inarow.evaluation.results import CURVE_OPPONENT, MODES, Evaluation, entrant
from inarow.support.files import drafting

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#E69F00", "#009E73", "#0072B2", "#D55E00", "#CC79A7", "#56B4E9")
GREY = "#777777"
MARKERS = "s^oDvPX"


def style_of(number: int) -> dict:
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def draw_band(axes: Axes, x: list[float], rows: list[tuple], style: dict) -> None:
    """Each row is a value and the two ends of its interval."""
    middle, low, high = np.transpose(rows)
    axes.plot(x, middle, markersize=4, **style)
    axes.fill_between(x, low, high, color=style["color"], alpha=0.15, linewidth=0)


def save(figure: Figure, file: Path) -> None:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e8e8e8")
        axes.set_axisbelow(True)
    with drafting(file) as draft:
        figure.savefig(draft, dpi=130)


def draw_figures(evaluation: Evaluation, folder: Path) -> None:
    figures = {
        "strength_by_cpu_time": _strength(evaluation, "cpu_seconds", "CPU seconds of training"),
        "strength_by_games": _strength(evaluation, "games", "games learnt from"),
        "ratings": _ratings(evaluation),
    }
    if evaluation.exams:
        figures["calibration"] = _calibration(evaluation)
    for name, figure in figures.items():
        save(figure, folder / f"{name}.png")


def _style(evaluation: Evaluation, method: str) -> dict:
    return style_of(list(evaluation.methods).index(method))


def _strength(evaluation: Evaluation, effort: str, label: str) -> Figure:
    figure = Figure((10, 3.8), layout="constrained")
    panels = figure.subplots(1, 2 if evaluation.exams else 1, squeeze=False)[0]
    mistakes, scores = panels[0], panels[-1]
    for method, findings in evaluation.methods.items():
        curve, style = findings.curve, _style(evaluation, method) | {"label": method}
        x = [getattr(point, effort) for point in curve]
        if rates := [(p.mistake_rate, *p.mistake_interval) for p in curve if p.mistake_interval]:
            draw_band(mistakes, x, rates, style)
        draw_band(scores, x, [(p.score, *p.score_interval) for p in curve], style)
    if evaluation.exams:
        sims = evaluation.settings.sims
        mistakes.set_title(f"Mistakes with {sims} simulations (lower is better)")
        mistakes.set_ylim(bottom=0)
    scores.set(title=f"Score with no search against {CURVE_OPPONENT}", ylim=(0, 1))
    for axes in panels:
        axes.set_xlabel(label)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    panels[0].legend(frameon=False)
    return figure


def _ratings(evaluation: Evaluation) -> Figure:
    figure = Figure((10, 1 + 0.25 * len(evaluation.ratings)), layout="constrained")
    axes = figure.subplots()
    styles = {entrant(m, mode): _style(evaluation, m) for m in evaluation.methods for mode in MODES}
    for name, rating in reversed(evaluation.ratings.items()):
        style = styles.get(name, {"color": GREY, "marker": "."})
        axes.plot(rating.interval, [name, name], color=style["color"])
        axes.plot([rating.elo], [name], **style)
    axes.set_xlabel("Elo above random")
    return figure


def _calibration(evaluation: Evaluation) -> Figure:
    figure = Figure((5.5, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot([-1, 1], [-1, 1], color=GREY, linestyle=":")
    for method, exam in evaluation.exams.items():
        points = [(group.predicted, group.actual) for group in exam.calibration]
        axes.plot(*np.transpose(points), label=method, **_style(evaluation, method))
    axes.set(xlabel="the network's value", ylabel="mean outcome under perfect play")
    axes.legend(frameon=False)
    return figure
