import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from optuna.distributions import FloatDistribution

from inarow.support.errors import InputError
from inarow.support.processes import label_of
from inarow.sweep.attempt import Outcome
from inarow.sweep.ledger import OWNER, SILENCE_SECONDS, Ledger
from inarow.sweep.sweep import Sweep

SPACE = {"x": FloatDistribution(0, 1)}


def ledger_in(folder):
    return Ledger(folder, None, "study", {})


def test_workers_share_out_the_trials_and_repeat_none(tmp_path):
    def work(_):
        ledger = ledger_in(tmp_path)
        while trial := ledger.take(12, SPACE):
            ledger.finish(trial, Outcome(curve={100: trial.params["x"]}))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    values = [trial.value for trial in ledger_in(tmp_path).study.trials]
    assert len(set(values)) == len(values) == 12


@pytest.mark.parametrize(
    ("owner", "silence", "is_taken_over"),
    [
        (label_of(), 2 * SILENCE_SECONDS, False),
        (label_of() + "1", 0, True),  # an earlier process with this id
        ("elsewhere 1 0.00", 0, False),
        ("elsewhere 1 0.00", 2 * SILENCE_SECONDS, True),
    ],
    ids=["alive here", "dead here", "alive elsewhere", "silent elsewhere"],
)
def test_a_killed_trial_runs_again_as_itself(owner, silence, is_taken_over, tmp_path):
    first = ledger_in(tmp_path).take(1, SPACE)
    first.set_user_attr(OWNER, (owner, time.time() - silence))
    again = ledger_in(tmp_path).take(1, SPACE)
    assert (again and (again.number, again.params)) == (
        (0, first.params) if is_taken_over else None
    )


def test_closing_puts_unfinished_trials_back(tmp_path):
    ledger = ledger_in(tmp_path)
    trial = ledger.take(1, SPACE)
    ledger.close()
    assert ledger.finish(trial, Outcome(state="fail")) is None
    assert [trial.state.name for trial in ledger.study.trials] == ["WAITING"]


def test_a_changed_space_budget_or_setting_is_another_study(settings_with, tiny_settings, tmp_path):
    def name(settings):
        return Sweep(settings, "self_play", tmp_path, None).name

    def with_recipe(**changes):
        return base.model_copy(update={"methods": {"self_play": tiny_settings(**changes)}})

    base = settings_with(space={"sims": [4, 8]})
    others = [
        settings_with(space={"sims": [4, 9]}),
        settings_with(space={"sims": [4, 8]}, cpu_seconds=3),
        with_recipe(window=0.9),
    ]
    assert len({name(base), *map(name, others)}) == 4
    assert name(with_recipe(sims=8, generations=99)) == name(base)  # as after --apply


def test_a_storage_that_does_not_open_is_named(tmp_path):
    with pytest.raises(InputError, match="cannot open the storage"):
        Ledger(tmp_path, "no url", "study", {})
