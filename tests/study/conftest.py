import pytest

from inarow.game.rules import rules_of
from inarow.network.model import find_model
from inarow.study.measure import measure, study_runs
from inarow.study.settings import find_study, load_study
from inarow.support.jobs import run_in_threads


@pytest.fixture
def run_small(tmp_path):
    """Runs a bundled study with one seed, fewer games, and the given changes to each method."""
    from inarow.training.loop import train

    def run(name, games, **changes):
        study = load_study(find_study(name))
        small = {
            "seeds": [1],
            "methods": {n: m.model_copy(update=changes[n]) for n, m in study.methods.items()},
            "figures": [f.model_copy(update={"games": games}) for f in study.figures],
            "races": [race.model_copy(update={"games": 20}) for race in study.races],
        }
        study = study.model_copy(update=small)
        runs = study_runs(study, tmp_path, find_model)
        for method, (seed,) in runs.items():
            train(rules_of(study.game), study.methods[method], seed)
        results = measure(study, runs, find_model, run_in_threads, tmp_path)
        assert all(file.read_bytes().startswith(b"\x89PNG") for file in results.plots)
        return {finding.name: finding for finding in results.findings}

    return run
