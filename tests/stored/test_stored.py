"""Files in each stored format, which every later version must open. Never make them again."""

import shutil
from pathlib import Path

import pytest

from inarow.data.dataset import read_dataset
from inarow.data.runs import History
from inarow.evaluation.exam import read_exam
from inarow.evaluation.results import REPORT, read_evaluation
from inarow.game.positions import empty_boards
from inarow.game.rules import CONNECT_FOUR, rules_of
from inarow.network.model import TABLE, Model, read_checked
from inarow.promotion.evidence import read_evidence
from inarow.report.page import write_report
from inarow.study.results import Results
from inarow.study.tables import unpack
from inarow.sweep.store import TrialStore

HERE = Path(__file__).parent
TICTACTOE = rules_of("tictactoe")


def test_games_in_format_1():
    (games,) = read_dataset(CONNECT_FOUR, HERE / "games")
    assert (games.size, games.lengths.sum()) == (400, 8952)
    assert games.moves[0, :6].tolist() == [1, 1, 2, 3, 2, 3]


def test_a_model_in_format_1_plays_and_trains_on(train, tiny_settings, tmp_path):
    model = Model(HERE / "model", CONNECT_FOUR)
    logits, values = model.evaluate(empty_boards(1, CONNECT_FOUR))
    assert [logits[0, 0], values[0]] == pytest.approx([-0.10768, 0.00347], abs=1e-4)
    settings = tiny_settings(init_from=str(HERE / "model"), generations=1, games=100, steps=1)
    start = Model(train(tmp_path, settings).run.checkpoint(0), CONNECT_FOUR)
    assert start.evaluate(empty_boards(1, CONNECT_FOUR))[0] == pytest.approx(logits, abs=1e-4)


def test_a_sweep_in_format_1(tmp_path):
    shutil.copy(HERE / "sweeps.db", tmp_path)
    store = TrialStore(tmp_path, None, "connect4-self_play-009b009e0e4f", {})
    assert [trial.value for trial in store.complete()] == pytest.approx([8 / 60, 10 / 60])


def test_an_exam_and_a_line_network_in_format_1():
    exam = read_exam(TICTACTOE, HERE / "exam.jsonl")
    assert (len(exam.moves), exam.moves[0], exam.best()[0]) == (10, "c3 a3", 1)
    logits, values = Model(HERE / "lines", TICTACTOE).evaluate(exam.positions)
    assert [logits.sum(), values.sum()] == pytest.approx([-10.9542, 0.7036], abs=1e-3)


def test_a_table_in_format_1():
    assert Model(HERE / "table", TICTACTOE).table
    counts = unpack(read_checked(HERE / "table", TABLE))
    assert (len(counts.keys), counts.outcomes.sum(axis=0).tolist()) == (249, [100, 82, 138])


def test_a_history_and_a_studys_results_in_format_1():
    assert History.model_validate_json((HERE / "history.json").read_bytes()).summary.draws == 57
    results = Results.model_validate_json((HERE / "results.json").read_bytes())
    assert results.figures()["Wins/best"] == 0.75


def test_evidence_in_format_1():
    evidence = read_evidence(HERE)
    assert evidence.candidate.startswith("76321f63")
    assert evidence.line == {evidence.candidate: None}
    assert len([floor for floor in evidence.floors if floor.is_met]) == 7


def test_an_evaluation_in_format_1(tmp_path):
    evaluation = read_evaluation(HERE / "evaluation.json")
    assert [point.games for point in evaluation.methods["a"].curve] == [0, 100, 200]
    assert evaluation.methods["a"].by_seed == {}
    write_report(evaluation, tmp_path)
    assert "a is the only method" in (tmp_path / REPORT).read_text("utf-8")
