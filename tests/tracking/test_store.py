"""MLflow stores that are old or unusable, and trainings that are restored into one."""

import gzip
import shutil
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from inarow.support.project import bundled
from inarow.tracking.registry import find_version, mirror_champion, version_of_alias
from inarow.tracking.runs import COMMIT, Tracker
from inarow.tracking.store import TrackingError
from inarow.tracking.training import identity_of, restore_training

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    """As inarow 0.1 wrote it, but moved to a folder whose name looks like a URL's."""
    (folder := tmp_path / "my 100%20 project?").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    (file := folder / "mlflow.db").write_bytes(
        gzip.decompress((STORED / "mlflow.db.gz").read_bytes())
    )
    return file


def test_a_store_of_the_first_release_keeps_its_records_and_takes_more(trained, tmp_path):
    tracker = Tracker("connect4")
    (old,) = tracker.search("")
    assert (old.info.run_name, old.data.metrics) == ("tiny, seed 1", {"validation/loss": 1.5})
    assert old.info.artifact_uri.startswith(str(tmp_path))
    assert str(find_version(tracker, STORED / "model").version) == "1"

    champion = shutil.copytree(bundled("champion/connect4"), Path.cwd() / "champion")
    assert mirror_champion(champion / "evidence.json") == "2"
    shutil.copytree(trained.run.project, Path(), dirs_exist_ok=True)
    restore_training(
        tracker, replace(trained.run, project=Path.cwd())
    )  # whose history does not say where it came from
    new = tracker.find(identity_of(trained.run))
    assert (new.info.run_name, new.data.tags["git_commit"]) == ("tiny, seed 1 #2", "unknown")
    assert COMMIT not in new.data.tags
    assert find_version(tracker, trained.run.final_model())
    assert version_of_alias(tracker, "tiny") == "1"
    assert tracker.search("")[-1].to_dictionary() == old.to_dictionary()


def test_an_outdated_schema_gets_one_line_with_the_cure(store):
    with closing(sqlite3.connect(store)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '451aebb31d03'")
    with pytest.raises(TrackingError, match=r"\A.*`mlflow db upgrade .*\Z"):
        Tracker("connect4")


def test_artifacts_in_s3_without_boto3_get_one_line_before_any_training(monkeypatch):
    monkeypatch.setitem(sys.modules, "boto3", None)
    Tracker("connect4").client.create_experiment("inarow-tictactoe", "s3://bucket/inarow")
    with pytest.raises(TrackingError, match=r"\A.*install boto3\Z"):
        Tracker("tictactoe")
