from concurrent.futures import ThreadPoolExecutor

import pytest

from inarow.support.errors import InputError
from inarow.sweep import store as store_module
from inarow.sweep.store import TrialStore
from inarow.sweep.sweep import Sweep
from inarow.sweep.trial import Outcome, TrialError, is_hopeless


def store_in(folder):
    return TrialStore(folder, None, "study", {})


def evaluate(trial):
    return Outcome(curve={100: trial.suggest_float("x", 0, 1)})


def finish(store, total, evaluate=evaluate):
    while store.run_trial(total, evaluate):
        pass


def test_workers_share_out_the_trials_and_repeat_none(tmp_path):
    folder = tmp_path / "100% sure?"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: finish(store_in(folder), 12), range(4)))
    values = [trial.value for trial in store_in(folder).study.trials]
    assert len(set(values)) == len(values) == 12
    assert [file.name for file in tmp_path.iterdir()] == [folder.name]


def test_a_trial_whose_heartbeat_stops_runs_again_and_counts_once(tmp_path, monkeypatch):
    monkeypatch.setattr(store_module, "GRACE_SECONDS", 1)
    store = store_in(tmp_path)
    killed = store.study.ask()
    x = killed.suggest_float("x", 0, 1)
    store._storage.record_heartbeat(killed._trial_id)
    finish(store, 1)
    assert [(t.state.name, t.params["x"]) for t in store.study.trials] == [
        ("FAIL", x),
        ("COMPLETE", x),
    ]
    assert [trial.number for trial in store.finished()] == [1]


def test_a_trial_that_ctrl_c_ends_runs_again_but_one_that_fails_does_not(tmp_path):
    def ending_in(error):
        def end(trial):
            evaluate(trial)
            raise error

        return end

    store = store_in(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        finish(store, 1, ending_in(KeyboardInterrupt()))
    finish(store, 1, ending_in(TrialError("it diverged")))
    stopped, failed = store.study.trials
    assert stopped.params == failed.params
    assert [trial.user_attrs["reason"] for trial in store.finished()] == ["it diverged"]


def test_only_a_trial_behind_the_median_of_enough_others_is_pruned():
    rivals = [{30: loss, 100: loss / 2} for loss in (0.1, 0.2, 0.3, 0.4)]
    assert is_hopeless({30: 0.26}, rivals)
    assert not is_hopeless({30: 0.24}, rivals)
    assert not is_hopeless({30: 0.9}, rivals[:3])


def test_a_changed_space_budget_or_setting_is_another_study(settings_with, tiny_settings, tmp_path):
    def name(settings):
        return Sweep(settings, "self_play", tmp_path, None).name

    def with_training(**changes):
        return base.model_copy(update={"methods": {"self_play": tiny_settings(**changes)}})

    base = settings_with(space={"sims": [4, 8]})
    others = [
        settings_with(space={"sims": [4, 9]}),
        settings_with(space={"sims": [4, 8]}, cpu_seconds=3),
        with_training(window=0.9),
    ]
    assert len({name(base), *map(name, others)}) == 4
    assert name(with_training(sims=8, generations=99)) == name(base)  # as after --apply


def test_a_storage_that_does_not_open_is_named(tmp_path):
    with pytest.raises(InputError, match="cannot open the storage"):
        TrialStore(tmp_path, "no url", "study", {})
