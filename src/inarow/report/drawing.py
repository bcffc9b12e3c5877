"""The look that all figures share."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from inarow.support.files import drafting

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#E69F00", "#009E73", "#0072B2", "#D55E00", "#CC79A7", "#56B4E9")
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
