"""An evaluation in MLflow: a `comparison` run, with a child run for each model's own figures.

They link to the models and leave the trainings' runs alone, so a new evaluation changes no old one.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mlflow.entities import LoggedModelInput

from inarow.data.runs import Run
from inarow.evaluation.results import (
    CHECKPOINTS,
    CURVE_OPPONENT,
    DIFFERENCES,
    EVALUATION,
    FIGURES,
    MODES,
    REPORT,
    Evaluation,
    Mode,
    SeedFindings,
)
from inarow.evaluation.verdict import seed_note, verdict_text
from inarow.support.files import hash_of_files, key_of
from inarow.tracking.registry import find_version, model_id_of
from inarow.tracking.runs import IDENTITY, PARENT, Tracker, metrics_of
from inarow.tracking.training import identity_of, stored_origin

MODE_NAMES: dict[Mode, str] = {"search": "with_search", "alone": "policy_only"}


def evaluation_identity(project: Path) -> str:
    return hash_of_files(project / EVALUATION, project / REPORT)


def log_evaluation(
    tracker: Tracker, evaluation: Evaluation, project: Path, params: Mapping[str, Any]
) -> None:
    """`params` are what shaped it beside its own settings. The models must be registered."""
    methods, identity = list(evaluation.methods), evaluation_identity(project)
    runs = [Run(project, method, seed) for method in methods for seed in evaluation.seeds]
    shared = {"methods": ", ".join(methods), **params, **evaluation.settings.flat("evaluation")}
    by_method = {
        f"methods.{run.method}.{key}": value
        for run in runs
        for key, value in stored_origin(run).params.items()
    }
    all_params = shared | {"seeds": evaluation.seeds} | by_method
    parent = tracker.start_or_resume("comparison", "comparison", all_params, identity)
    with tracker.finishing(parent):
        for run in runs:
            if not tracker.find(own := key_of(identity, parent, run.method, run.seed)):
                findings = evaluation.methods[run.method].by_seed[run.seed]
                _log_model_figures(tracker, run, findings, shared, {PARENT: parent, IDENTITY: own})
        tracker.client.log_artifacts(parent, str(project / FIGURES), "plots")
        for file in (REPORT, EVALUATION, CHECKPOINTS, DIFFERENCES):
            tracker.client.log_artifact(parent, str(project / file))
        tracker.describe(parent, f"{verdict_text(evaluation)}\n{seed_note(evaluation)}")
        means: dict[str, float] = {}
        for method, found in evaluation.methods.items():
            seeds = [_headlines(findings) for findings in found.by_seed.values()]
            means |= {f"{k}/{method}": sum(s[k] for s in seeds) / len(seeds) for k in seeds[0]}
        tracker.client.log_batch(parent, metrics_of(means))


def _log_model_figures(
    tracker: Tracker,
    run: Run,
    findings: SeedFindings,
    shared: Mapping[str, Any],
    tags: dict[str, str],
) -> None:
    version: Any = find_version(tracker, run.final_model())
    training: Any = tracker.find(identity_of(run))
    params = {"method": run.method, "seed": run.seed, **stored_origin(run).params, **shared}
    tags |= {"training_run": training.info.run_id, "model_version": str(version.version)}
    name, model = f"evaluation of {run.method}, seed {run.seed}", model_id_of(version)
    with tracker.finishing(tracker.start("evaluation", name, params, tags)) as run_id:
        tracker.client.log_inputs(run_id, models=[LoggedModelInput(model)])
        metrics = metrics_of(_headlines(findings), model_id=model)
        for mode, shown in MODE_NAMES.items():
            against = findings.scores[mode].items()
            metrics += metrics_of({f"score_{shown}/against {k}": v for k, v in against})
        for point in findings.curve:
            curves = {f"checkpoints/policy_score_against {CURVE_OPPONENT}": point.score}
            if point.mistake_rate is not None:
                curves["checkpoints/validation_mistake_rate_with_search"] = point.mistake_rate
            metrics += metrics_of(curves, point.generation)
        tracker.client.log_batch(run_id, metrics)


def _headlines(findings: SeedFindings) -> dict[str, float]:
    figures = {"training_cpu_seconds": findings.curve[-1].cpu_seconds}
    for mode in MODES:
        figures[f"elo_{MODE_NAMES[mode]}"] = findings.elo[mode]
        if findings.mistake_rate:
            figures[f"test_mistake_rate_{MODE_NAMES[mode]}"] = findings.mistake_rate[mode]
    return figures
