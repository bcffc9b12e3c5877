from inarow.game.rules import rules_of
from inarow.network.model import find_model
from inarow.study.measure import measure, study_runs
from inarow.study.settings import Study, find_study, load_study
from inarow.support.jobs import run_in_threads
from inarow.training.loop import train


def test_the_study_learns_at_a_tiny_size(tmp_path):
    """Its matches search less too."""
    file = tmp_path / "small.yaml"
    file.write_text(find_study("five-in-a-row").read_text().replace("sims=10000", "sims=300"))
    study = load_study(file).model_dump() | {"seeds": [1]}
    for method in study["methods"].values():
        method |= {"generations": 1, "games": 100, "steps": 150, "learning_rate": 0.2}
    quick = {"generations": 2, "sims": 60, "steps": 50, "batch_size": 64, "learning_rate": 0.01}
    study["methods"]["self_taught"] |= quick | {"optimizer": "adam"}
    for figure in study["figures"]:
        figure["games"] = 60

    study = Study.model_validate(study | {"curves": [], "races": []})
    runs = study_runs(study, tmp_path, find_model)
    for method, (run,) in runs.items():
        train(rules_of(study.game), study.methods[method], run)
    results = measure(study, runs, find_model, run_in_threads, tmp_path)
    found = {finding.name: finding for finding in results.findings}

    untrained = found["The same search with an untrained scorer wins"]
    assert found["Minimax over the five best moves wins"].best.interval[0] > untrained.best.value
    assert found["The same search with N5 wins"].as_published.value > untrained.as_published.value
