import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from inarow.cli.main import main
from inarow.evaluation.arena import Pairs
from inarow.network.model import find_model
from inarow.study.measure import estimate, lead_of, measure
from inarow.study.results import Estimate, Point, describe
from inarow.study.settings import Terms, load_study
from inarow.support.jobs import run_in_turn

STUDY = """
title: Mine
seeds: [1, 2]
methods:
  table: {learner: outcome_table, generations: 2, games: 100, sims: 8}
match: {games: 20}
figures:
  - name: "Wins: all of them?"
    published: 0.5
    target: 1
    as_published: random against random
    best: net:model=table,sims=8 against mcts:sims=200
curves:
  - {name: Sides, metrics: [wins/first], as_published: table}
"""


@pytest.mark.slow
def test_a_study_is_logged_to_mlflow_and_not_trained_twice(tmp_path):
    env = {k: v for k, v in os.environ.items() if not k.startswith(("MLFLOW_TRACKING", "DVC_"))}

    def study(*options):
        command = [
            sys.executable,
            "-c",
            "from inarow.cli.main import main; main()",
            "study",
            "mine",
        ]
        done = subprocess.run([*command, *options], cwd=tmp_path, env=env, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    (tmp_path / "studies").mkdir()
    (tmp_path / "studies" / "mine.yaml").write_text(STUDY)
    results = json.loads(study("--json"))
    (finding,) = results["findings"]
    assert (finding["published"], finding["target_met"]) == (0.5, False)
    assert len(finding["best"]["by_seed"]) == 2

    text = study()
    assert "(published: 50%)" in text
    assert f"{finding['best']['value']:.1%}" in text
    assert "target 100% MISSED" in text
    # The times are in the results, so these are equal only if nothing was trained again.
    assert json.loads((tmp_path / "study_runs/mine/results.json").read_bytes()) == results
    with closing(sqlite3.connect(tmp_path / "mlflow.db")) as store:
        runs = store.execute("SELECT name FROM runs WHERE status = 'FINISHED'").fetchall()
        metrics = store.execute("SELECT key, value FROM metrics").fetchall()
    assert sorted(runs) == [(f"mine: {n}",) for n in ("results", "table, seed 1", "table, seed 2")]
    assert ("Wins_all_of_them_/best", finding["best"]["value"]) in metrics
    assert [key for key, _ in metrics].count("wins/first") == 4


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("generations", "generation", "methods.table.generation is not a setting: did you mean"),
        ("published: 0.5", "publish: 0.5", "figures.0.publish is not a setting"),
        ("published: 0.5", "published: 50", "figures.0.published is 50"),
        ("random against random", "random", "name two players"),
        ("model=table", "model=tabel", "tabel is not a model folder"),
        ("as_published: table", "as_published: tabel", "tabel is not one of the methods"),
        ("[1, 2]", "[1, 1]", "each seed may stand only once"),
        ("title: Mine", "", "title is missing"),
    ],
)
def test_a_slip_is_refused_before_any_work(old, new, complaint, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.yaml").write_text(STUDY.replace(old, new))
    with pytest.raises(SystemExit, match="2"):
        main(["study", "mine.yaml"])
    assert complaint in capsys.readouterr().err
    assert [file.name for file in tmp_path.iterdir()] == ["mine.yaml"]


def test_an_unknown_study_is_refused_with_the_known_ones(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["study", "outcome"])
    assert "outcome-table" in capsys.readouterr().err


def test_a_users_study_names_its_players_and_what_it_counts(tmp_path):
    (file := tmp_path / "mine.yaml").write_text(
        "{title: Mine, seeds: [1], methods: {}, match: {games: 20}, figures: [\n"
        "  {name: One, as_published: random against random},\n"
        "  {name: Two, best: basic against basic, measure: score}]}"
    )
    results = measure(load_study(file), {}, find_model, run_in_turn, tmp_path)
    text = describe(results)
    assert "  random against random wins " in text and "  basic against basic score " in text
    assert "published" not in text and "our best" not in text
    assert "  our best form      score " in describe(
        results.model_copy(update={"is_bundled": True})
    )


def test_an_estimate_counts_the_right_games_and_covers_the_seeds():
    moves = np.arange(400, dtype=np.int16).reshape(2, 100, 2, 1)
    outcomes = [np.int8([[1, -1]] * wins + [[0, -1]] * (100 - wins)) for wins in (70, 80)]
    by_seed = list(map(Pairs, moves, outcomes, strict=True))
    first = estimate(by_seed, Terms(moving_first=True), "wins")
    assert (first.value, first.by_seed, first.games) == (0.75, [0.7, 0.8], 200)
    assert first.interval == pytest.approx((0.75 - 12.706 * 0.05, 1), abs=1e-3)
    assert estimate(by_seed, Terms(), "losses").value == 0.5


def test_curves_cross_where_their_lines_do():
    def curve(*scores):
        return [
            Point(
                games=100 * i,
                cpu_seconds=i,
                score=Estimate(value=s, interval=(s - 0.05, s + 0.05), by_seed=[], games=1),
            )
            for i, s in enumerate(scores)
        ]

    lead = lead_of({"a": curve(0, 0.1, 0.3, 0.7, 0.9), "b": curve(0, 0.4, 0.4, 0.4)}, "games")
    assert (lead.ahead, lead.since, lead.until, lead.is_clear) == (
        "a",
        pytest.approx(225),
        300,
        True,
    )
    assert lead.unfinished == "a"
    lead = lead_of({"a": curve(0.2, 0.1, 0.3), "b": curve(0, 0.4, 0.35)}, "cpu_seconds")
    assert (lead.ahead, lead.since, lead.is_clear, lead.unfinished) == ("b", None, False, None)
