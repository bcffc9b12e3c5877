"""Optuna's pictures of a study."""

import warnings
from pathlib import Path
from typing import Any

import matplotlib
import optuna
from optuna.trial import TrialState


def draw_plots(study: optuna.Study, measure: str, folder: Path) -> None:
    matplotlib.use("agg")
    from matplotlib import pyplot
    from optuna.visualization import matplotlib as plots

    complete = study.get_trials(False, [TrialState.COMPLETE])
    kinds: dict[str, Any] = {"history": plots.plot_optimization_history}
    if len({trial.value for trial in complete}) > 1:  # else nothing has been seen to matter
        kinds["importance"] = plots.plot_param_importances
    folder.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(action="ignore"):  # Optuna calls these experimental
        for name, plot in kinds.items():
            figure = plot(study, target_name=measure).figure
            figure.savefig(folder / f"{name}.png", dpi=120, bbox_inches="tight")
            pyplot.close(figure)
