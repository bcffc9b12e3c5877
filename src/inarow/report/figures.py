"""The figures of the report, and the look that those of studies and sweeps share with them."""

from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from inarow.evaluation.results import CURVE_OPPONENT, MODES, Evaluation, entrant
from inarow.support.files import drafting

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#E69F00", "#009E73", "#0072B2", "#D55E00", "#CC79A7", "#56B4E9")
GREY = "#777777"
MARKERS = "s^oDvPX"
EFFORTS = {"games": "games learnt from", "cpu_seconds": "CPU seconds of training"}


def style_of(number: int) -> dict:
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def draw_band(axes: Axes, x: list[float], rows: list[tuple], style: dict) -> None:
    """Each row is a value and the two ends of its interval."""
    middle, low, high = np.transpose(rows)
    axes.plot(x, middle, markersize=4, **style)
    axes.fill_between(x, low, high, color=style["color"], alpha=0.15, linewidth=0)


def label_axes(axes: Axes, effort: str) -> None:
    """For a share by effort. 200,000 reads "200k", but 0.2 must not read "200m"."""
    large = EngFormatter(sep="")
    axes.set_xlabel(EFFORTS[effort])
    axes.xaxis.set_major_formatter(lambda x, _: large(x) if x >= 1000 else f"{x:g}")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def save(figure: Figure, file: Path) -> None:
    """As that PNG, and as an SVG beside it."""
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e8e8e8")
        axes.set_axisbelow(True)
    with drafting(file) as draft:
        figure.savefig(draft, dpi=130)
    figure.set_layout_engine("none")  # it is laid out, which is half the work
    # With no date and no random ids, the same figure gives the same bytes.
    with drafting(file.with_suffix(".svg")) as draft, rc_context({"svg.hashsalt": "inarow"}):
        figure.savefig(draft, metadata={"Date": None})


def draw_figures(evaluation: Evaluation, folder: Path) -> None:
    figures = {
        "strength_by_cpu_time": _strength(evaluation, "cpu_seconds"),
        "strength_by_games": _strength(evaluation, "games"),
        "ratings": _ratings(evaluation),
    }
    if evaluation.exams:
        figures["calibration"] = _calibration(evaluation)
    for name, figure in figures.items():
        save(figure, folder / f"{name}.png")


def _style(evaluation: Evaluation, method: str) -> dict:
    return style_of(list(evaluation.methods).index(method))


def _strength(evaluation: Evaluation, effort: str) -> Figure:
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
        label_axes(axes, effort)
    panels[0].legend(frameon=False)
    return figure


def _ratings(evaluation: Evaluation) -> Figure:
    figure = Figure((10, 1 + 0.25 * len(evaluation.ratings)), layout="constrained")
    axes = figure.subplots()
    styles = {entrant(m, mode): _style(evaluation, m) for m in evaluation.methods for mode in MODES}
    known = [x for r in evaluation.ratings.values() for x in (r.elo, *r.interval) if x is not None]
    edges = min(known) - 100, max(known) + 100
    for name, rating in reversed(evaluation.ratings.items()):
        style = styles.get(name, {"color": GREY, "marker": "."})
        axes.plot([rating.elo], [name], **style)
        for end, edge in zip(rating.interval, edges, strict=True):
            line = {"color": style["color"], "linestyle": ":" if end is None else "-"}
            axes.plot([rating.elo, edge if end is None else end], [name, name], **line)
    is_open = any(None in rating.interval for rating in evaluation.ratings.values())
    axes.set_xlabel("Elo above random" + " (a dotted interval has no end)" * is_open)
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
