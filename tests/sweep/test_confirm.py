import numpy as np
import pytest

from inarow.evaluation.exam_making import make_exam
from inarow.evaluation.statistics import paired_interval
from inarow.game.positions import symmetric_keys
from inarow.game.rules import rules_of
from inarow.network.model import find_model
from inarow.settings.params import settings_of
from inarow.support.jobs import run_in_turn
from inarow.sweep.objective import objective_of
from inarow.sweep.sweep import BestTrial, Findings


def confirmed_share(current, best, seed_spread):
    rng, confirmed = np.random.default_rng(0), 0
    for _ in range(200):
        rates = np.array([current, best])[:, None, None] + rng.normal(0, seed_spread, (2, 3, 1))
        wrong = (rng.random((2, 3, 3000)) < rates).astype(float)
        confirmed += paired_interval(wrong[0] - wrong[1])[0] > 0
    return confirmed / 200


def test_lucky_seeds_seldom_confirm_equal_settings_but_a_real_gain_shows():
    assert confirmed_share(0.05, 0.05, seed_spread=0.01) <= 0.05
    assert confirmed_share(0.08, 0.04, seed_spread=0.003) >= 0.9


def objectives(game, positions):
    params = {"game": game, "methods": {"self_play": {}}, "exam": {"positions": positions}}
    return [objective_of(settings_of(params), find_model, run_in_turn, c) for c in (False, True)]


@pytest.mark.parametrize(("game", "size"), [("connect4", 10), ("tictactoe", 10), ("3x3k3", 500)])
def test_the_confirmation_has_positions_of_its_own(game, size):
    rules = rules_of(game)
    exams = [objective.exam for objective in objectives(game, size)]
    exams.append(make_exam(rules, "test", size, 0, run_in_turn))
    searched, confirmed, test = (set(symmetric_keys(rules, exam.positions)) for exam in exams)
    assert len(confirmed) > len(searched) / 2
    assert not confirmed & test
    assert bool(confirmed & searched) == (game == "3x3k3")  # which has no others


def test_with_no_exam_a_sweep_has_openings_that_no_evaluation_has():
    searched, confirmed = (objective.seed for objective in objectives("five_in_a_row", 10))
    assert 2**32 + 1000 < searched < confirmed


@pytest.mark.parametrize(
    ("measure", "words"), [("mistake_rate", "4.80% mistakes"), ("points_lost", "4.80% points lost")]
)
def test_a_sweep_calls_its_loss_what_it_is(measure, words):
    best, trials = (
        BestTrial(trial=3, loss=0.048, changes={}),
        {"complete": 1, "pruned": 0, "fail": 0},
    )
    found = Findings(study="s", trials=trials, best=best, measure=measure, current={}, storage="")
    assert f"Trial 3 is best, at {words} in validation" in str(found)
