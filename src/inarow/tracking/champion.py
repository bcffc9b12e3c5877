"""Pointing MLflow's `champion` alias at the model that git holds."""

from pathlib import Path

from inarow.network.model import CHAMPION, read_card
from inarow.support.errors import InputError, redact


class MirrorError(InputError):
    """MLflow could not be reached, or refused."""


def mirror_champion(evidence: Path) -> str:
    """Mirrors the model beside that file, and returns its version. Safe to repeat."""
    try:
        return _mirror(evidence.parent, evidence)
    except Exception as error:  # each kind of store and artifact repository has errors of its own
        cause = str(error).partition("\n")[0]
        raise MirrorError(redact(f"the champion is not in MLflow: {cause}")) from error


def _mirror(folder: Path, evidence: Path) -> str:
    from inarow.tracking.registry import find_version, register
    from inarow.tracking.runs import Tracker

    card = read_card(folder)
    tracker, name = Tracker(card.game), f"{CHAMPION} {card.sha256[:12]}"
    client = tracker.client
    # A run that a kill left open is taken up again.
    if runs := client.search_runs([tracker.experiment], f"attributes.run_name = '{name}'"):
        run_id = runs[0].info.run_id
    else:
        with tracker.new_run(name, {"method": card.method, "seed": card.seed}) as run_id:
            client.set_tag(run_id, "mlflow.source.name", "inarow promote")
    client.log_artifact(run_id, str(evidence))
    version = find_version(tracker, folder) or register(tracker, folder, run_id)
    if client.get_run(run_id).info.status != "FINISHED":
        client.set_terminated(run_id)
    client.set_registered_model_alias(tracker.name, CHAMPION, version)
    return version
