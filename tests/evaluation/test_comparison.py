import json
import shutil
from statistics import fmean

import numpy as np
import pandas as pd
import pytest

from inarow.data.runs import Run
from inarow.evaluation.comparison import compare
from inarow.evaluation.differences import interpolated
from inarow.evaluation.exam import SPLITS, write_exam
from inarow.evaluation.exam_making import make_exam
from inarow.evaluation.outputs import write_evaluation
from inarow.evaluation.results import MODES, entrant, read_evaluation
from inarow.game.rules import CONNECT_FOUR
from inarow.network.model import find_model
from inarow.settings.schema import EvaluationSettings
from inarow.support.jobs import run_in_threads

RULES = CONNECT_FOUR
SETTINGS = EvaluationSettings(
    opponents=[], games=6, verdict_games=10, sims=2, exam_sims=2, perfect_games=1
)


@pytest.fixture(scope="module")
def runs(trained, tmp_path_factory):
    """Copies of one training, each cut off at a generation of its own. b costs four times a."""
    project = tmp_path_factory.mktemp("compared")

    def copy(method, seed, generation):
        run, history = Run(project, method, seed), trained.run.history()
        shutil.copytree(trained.run.folder, run.folder)
        shutil.copytree(trained.run.checkpoint(generation), run.checkpoint(1), dirs_exist_ok=True)
        del history.generations[2:]
        history.generations[1].cpu_seconds = {"a": 10, "b": 40}[method]
        run.history_file.write_text(history.model_dump_json())
        return run

    return {"a": [copy("a", 5, 6), copy("a", 3, 0)], "b": [copy("b", 5, 2), copy("b", 3, 4)]}


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exam")
    for split in SPLITS:
        write_exam(make_exam(RULES, split, 5, 0, run_in_threads), folder / f"{split}.jsonl")
    return folder


def compared(runs, exam):
    return compare(RULES, SETTINGS, runs, exam, runs["a"][0].project, find_model, run_in_threads)


@pytest.fixture(scope="module")
def evaluation(runs, exam):
    return compared(runs, exam)


@pytest.mark.parametrize("mode", MODES)
def test_the_seeds_average_to_the_method(evaluation, mode):
    for method, findings in evaluation.methods.items():
        seeds, name = findings.by_seed.values(), entrant(method, mode)
        assert list(findings.by_seed) == [5, 3]
        assert fmean(s.elo[mode] for s in seeds) == pytest.approx(evaluation.ratings[name].elo)
        rate = findings.exam.results[mode].mistake_rate
        assert fmean(s.mistake_rate[mode] for s in seeds) == pytest.approx(rate)
        assert fmean(s.curve[1].score for s in seeds) == pytest.approx(findings.curve[1].score)
        for meeting in (meeting for meeting in evaluation.meetings if meeting.a == name):
            mean = fmean(s.scores[mode][meeting.b] for s in seeds)
            assert mean == pytest.approx(meeting.result.score)


@pytest.mark.parametrize("mode", MODES)
def test_a_match_stands_under_both_players(evaluation, mode):
    a, b = (evaluation.methods[method].by_seed[3] for method in "ab")
    assert set(b.scores[mode]) == {"random", "basic", entrant("a", mode)}
    assert a.scores[mode][entrant("b", mode)] < 0.5  # untrained against trained
    assert a.scores[mode][entrant("b", mode)] + b.scores[mode][entrant("a", mode)] == 1


def test_a_dearer_method_duels_with_its_finished_model(runs):
    """At a quarter of its time, the twin would be mostly untrained."""
    finished = runs["a"][0]
    shutil.copytree(finished.folder, (twin := Run(finished.project, "twin", 5)).folder)
    history = twin.history()
    history.generations[1].cpu_seconds = 40
    twin.history_file.write_text(history.model_dump_json())
    evaluation = compared({"a": [finished], "twin": [twin]}, None)
    duels = [(duel.result.score, duel.result.games) for duel in evaluation.duels]
    assert duels == [(0.5, SETTINGS.verdict_games)] * 2
    assert evaluation.differences[0].difference == 0


def test_each_model_meets_its_own_untrained_network(runs):
    untrained = compared({"a": runs["a"][1:]}, None).methods["a"]
    assert [result.score for result in untrained.against_untrained.values()] == [0.5, 0.5]


def test_differences_are_those_of_the_figures(evaluation):
    a, b = evaluation.methods.values()
    found = {(one.at, one.measure): one for one in evaluation.differences}
    rates = [method.exam.results["alone"].mistake_rate for method in (a, b)]
    expected = {
        ("finished", "test_mistake_rate_alone"): rates[0] - rates[1],
        ("equal_games", "score_alone"): a.curve[1].score - b.curve[1].score,
        ("equal_cpu_seconds", "validation_mistake_rate_search"): a.curve[1].mistake_rate
        - (0.75 * b.curve[0].mistake_rate + 0.25 * b.curve[1].mistake_rate),
    }
    assert {key: found[key].difference for key in expected} == pytest.approx(expected)
    at_equal_time = found["equal_cpu_seconds", "score_alone"]
    assert (at_equal_time.effort, at_equal_time.progress) == (10, (1, 0.25))


def test_each_seed_is_read_at_its_own_effort():
    figures = np.random.default_rng(0).random((4, 2, 3))
    spent, wanted = np.array([[0, 0], [1, 2], [5, 3], [9, 7]]), np.array([6.5, 7])
    for seed, position in np.ndindex(2, 3):
        expected = np.interp(wanted[seed], spent[:, seed], figures[:, seed, position])
        assert interpolated(figures, spent, wanted)[seed, position] == pytest.approx(expected)


def test_a_seed_has_the_scores_that_it_has_alone_and_with_no_exam(evaluation, runs):
    alone = compared({method: own[:1] for method, own in runs.items()}, None).methods["b"]
    first, second = evaluation.methods["b"].by_seed.values()
    assert alone.by_seed[5].scores == first.scores
    assert first.scores != second.scores
    assert [point.score for point in alone.curve] == [point.score for point in first.curve]
    assert (alone.exam, alone.by_seed[5].mistake_rate) == (None, {})


def test_the_files_go_below_the_project(evaluation, runs, tmp_path):
    write_evaluation(evaluation, [own[0].history() for own in runs.values()], tmp_path)
    assert read_evaluation(tmp_path / "reports/evaluation.json") == evaluation
    metrics = json.loads((tmp_path / "reports/metrics.json").read_text())
    assert metrics["b"]["elo_alone"] == round(evaluation.ratings["b (alone)"].elo)
    assert len((tmp_path / "reports/plots/strength.csv").read_text().splitlines()) == 1 + 2 * 2
    ends = [metrics["b"][f"mistake_rate_search_{end}"] for end in ("low", "high")]
    assert ends == pytest.approx(evaluation.exams["b"].results["search"].interval, abs=1e-4)
    table = pd.read_csv(tmp_path / "reports/checkpoints.csv")
    rows = [[method, seed, number] for method in "ab" for seed in (5, 3) for number in (0, 1)]
    assert table[["method", "seed", "generation"]].to_numpy().tolist() == rows
    assert table.elo_alone.notna().tolist() == table.is_final.tolist() == [False, True] * 4
    means = table[table.is_final].groupby("method").test_mistake_rate_search.mean()
    assert means["b"] == pytest.approx(metrics["b"]["mistake_rate_search"], abs=1e-4)
    differences = pd.read_csv(tmp_path / "reports/differences.csv")
    assert len(differences) == 8 and set(differences.measure) <= set(table.columns)
    assert differences.difference.between(differences.low, differences.high).all()
