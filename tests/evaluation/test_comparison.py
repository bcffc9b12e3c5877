import json
import shutil
from statistics import fmean

import pytest

from inarow.data.runs import Run
from inarow.evaluation.comparison import compare
from inarow.evaluation.exam import SPLITS, write_exam
from inarow.evaluation.exam_making import make_exam
from inarow.evaluation.results import MODES, entrant, read_evaluation, write_evaluation
from inarow.game.rules import CONNECT_FOUR
from inarow.network.model import find_model
from inarow.settings.schema import EvaluationSettings
from inarow.support.jobs import run_in_threads

RULES = CONNECT_FOUR
SETTINGS = EvaluationSettings(
    opponents=["basic"], games=6, verdict_games=10, sims=2, exam_sims=2, perfect_games=1
)


@pytest.fixture(scope="module")
def runs(trained, tmp_path_factory):
    """Copies of one training, each cut off at a generation of its own."""
    project = tmp_path_factory.mktemp("compared")

    def copy(method, seed, generation):
        run, history = Run(project, method, seed), trained.run.history()
        shutil.copytree(trained.run.folder, run.folder)
        shutil.copytree(trained.run.checkpoint(generation), run.checkpoint(1), dirs_exist_ok=True)
        del history.generations[2:]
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
    assert a.duels[mode]["b"] + b.duels[mode]["a"] == 1


def test_a_seed_has_the_scores_that_it_has_alone_and_with_no_exam(evaluation, runs):
    alone = compared({method: own[:1] for method, own in runs.items()}, None).methods["b"]
    first, second = evaluation.methods["b"].by_seed.values()
    assert (alone.by_seed[5].scores, alone.by_seed[5].duels) == (first.scores, first.duels)
    assert first.scores != second.scores
    assert [point.score for point in alone.curve] == [point.score for point in first.curve]
    assert (alone.exam, alone.by_seed[5].mistake_rate) == (None, {})


def test_the_files_go_below_the_project(evaluation, runs, tmp_path):
    write_evaluation(evaluation, [own[0].history() for own in runs.values()], tmp_path)
    assert read_evaluation(tmp_path / "reports/evaluation.json") == evaluation
    metrics = json.loads((tmp_path / "reports/metrics.json").read_text())
    assert metrics["b"]["elo_alone"] == round(evaluation.ratings["b (alone)"].elo)
    assert len((tmp_path / "reports/plots/strength.csv").read_text().splitlines()) == 1 + 2 * 2
