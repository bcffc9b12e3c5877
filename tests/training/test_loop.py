import hashlib
import shutil
from unittest.mock import patch

import numpy as np
import pytest

from inarow.data import play
from inarow.data.dataset import part_files, read_dataset
from inarow.data.runs import MINIMAX_CPU_TIME, MINIMAX_GAMES, Run, dataset_folder
from inarow.evaluation.arena import Match, match_result
from inarow.game.rules import CONNECT_FOUR
from inarow.network.model import GRAPH, Model, read_card
from inarow.players.factory import make_player
from inarow.support.errors import InputError
from inarow.support.jobs import run_in_threads
from inarow.training.loop import STRENGTH
from inarow.training.sources import PlayedGames

RULES = CONNECT_FOUR


def hashes(run):
    """Of all that a run writes, but for the history, which holds times."""
    files = (f for f in run.folder.rglob("*") if f.is_file() and f != run.history_file)
    return {f.relative_to(run.folder): hashlib.sha256(f.read_bytes()).hexdigest() for f in files}


def test_training_beats_the_untrained_network_and_random(trained, trained_model):
    learnt = make_player(RULES, f"net:model={trained_model},sims=0")
    for opponent in (f"net:model={trained.run.checkpoint(0)},sims=0", "random"):
        (job,) = Match(RULES, learnt, make_player(RULES, opponent), 400, 4, 0).jobs("match", 200)
        assert match_result(job.work()).score > 0.85


def test_the_history_tells_how_the_run_went(trained):
    history = trained.run.history()
    assert [g.number for g in history.generations] == list(range(7))
    assert [g.games for g in history.generations] == list(range(0, 2401, 400))
    assert history.summary.games == sum(g.size for g in read_dataset(RULES, trained.run.games))
    for generation in history.generations:
        assert generation.has_checkpoint == trained.run.checkpoint(generation.number).is_dir()
        assert np.isfinite(list(generation.metrics.values())).all()
    first, last = history.generations[1].metrics, history.generations[-1].metrics
    assert last["train/loss"] < first["train/loss"]
    assert "validation/loss" in last
    assert last[STRENGTH] > history.generations[0].metrics[STRENGTH]


def test_games_stay_varied_to_the_end(trained):
    parts = list(read_dataset(RULES, trained.run.games))
    assert len(np.unique(np.concatenate([part.moves for part in parts]), axis=0)) > 0.95 * 2400
    assert trained.run.history().generations[-1].metrics["games/distinct_positions_share"] > 0.6


def test_games_are_played_by_the_newest_finished_network(
    train, tiny_settings, random_positions, tmp_path
):
    """Generation n is played while n - 1 is fitted, so that is the network of n - 2."""
    positions, answers, jobs = random_positions(300, range(4, 30)), {}, PlayedGames.jobs

    def note(source, generation, learner):
        answers[generation] = learner()().evaluate(positions)[0]
        return jobs(source, generation, learner)

    with patch.object(PlayedGames, "jobs", note):
        run = train(tmp_path, tiny_settings(generations=4, games=100, layers=[16])).run
    stored = [Model(run.checkpoint(n), RULES).evaluate(positions)[0] for n in range(5)]
    closest = {g: np.argmin([np.abs(a - s).mean() for s in stored]) for g, a in answers.items()}
    assert closest == {1: 0, 2: 0, 3: 1, 4: 2}


def test_a_run_that_breaks_off_again_and_again_ends_in_the_same_bytes(
    train, break_off, tiny_settings, tmp_path
):
    settings = tiny_settings(generations=3, games=100, steps=5, sims=8, layers=[16], memory=1000)
    whole, broken = train(tmp_path / "whole", settings).run, Run(tmp_path / "broken", "tiny", 1)
    for stop in (0, 1, 2):
        break_off(broken.project, settings, stop)
    names, reported = [], []

    def noting(jobs):
        names.extend(job.name for job in jobs)
        return run_in_threads(jobs)

    train(broken.project, settings, runner=noting, report=reported.append)
    assert [generation.number for generation in reported] == [0, 1, 2, 3]
    assert [name for name in names if not name.startswith("store")] == [
        "fit generation 2",
        "play generation 3",
        "fit generation 3",
    ]
    assert hashes(broken) == hashes(whole)


def test_a_damaged_state_is_named_and_not_resumed(train, break_off, tiny_settings, tmp_path):
    settings, run = tiny_settings(generations=2, games=100, steps=1), Run(tmp_path, "tiny", 1)
    break_off(tmp_path, settings, 1)
    state = run.folder / "state.npz"
    state.write_bytes(state.read_bytes()[:-100])
    with pytest.raises(InputError, match=r"state\.npz is damaged"):
        train(tmp_path, settings)


def test_the_seed_alone_decides_every_byte(train, tiny_settings, tmp_path, monkeypatch):
    monkeypatch.setattr(play, "GAMES_PER_SHARD", 40)
    settings = tiny_settings(generations=3, games=120, steps=5, sims=8, layers=[16])
    runs = []
    for workers in ("1", "2"):
        monkeypatch.setenv("INAROW_WORKERS", workers)
        runs.append(train(tmp_path / workers, settings).run)
    assert len(part_files(runs[0].games)) == 9
    assert runs[0].final_model().relative_to(runs[0].folder) / GRAPH in hashes(runs[0])
    assert hashes(runs[0]) == hashes(runs[1])


def test_init_from_continues_a_model_and_names_it(train, tiny_settings, trained_model, tmp_path):
    settings = tiny_settings(init_from=str(trained_model), generations=1, steps=5, layers=[8])
    run, parent = train(tmp_path, settings, seed=2).run, read_card(trained_model)
    assert parent.parent is None
    assert read_card(run.checkpoint(0)).sha256 == parent.sha256
    assert read_card(run.untrained_model).sha256 != parent.sha256
    card = read_card(run.final_model())
    assert (card.parent.source, card.parent.sha256) == (settings.init_from, parent.sha256)
    assert card.settings["layers"] == parent.settings["layers"]
    assert card.sha256 != parent.sha256


def test_learns_from_a_stored_dataset_with_fewer_parts_than_generations(
    train, tiny_settings, trained, trained_model, tmp_path
):
    settings = tiny_settings(dataset="minimax_games", generations=8, steps=2, layers=[8])
    shutil.copytree(trained.run.games, tmp_path / MINIMAX_GAMES)
    (tmp_path / MINIMAX_CPU_TIME).parent.mkdir(exist_ok=True)
    (tmp_path / MINIMAX_CPU_TIME).write_text('{"cpu_seconds": 6000}')
    run = train(tmp_path, settings).run
    assert run.history().generations[-1].cpu_seconds >= 6000
    card = read_card(run.final_model())
    assert (card.games, card.games_sha256) == (2400, read_card(trained_model).games_sha256)
    assert not run.games.exists()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_run_that_diverges_on_its_last_step_saves_no_model(train, tiny_settings, tmp_path):
    settings = tiny_settings(generations=1, games=100, steps=1, layers=[8], learning_rate=1e30)
    with pytest.raises(InputError, match="diverged"):
        train(tmp_path, settings, seed=1)
    assert not Run(tmp_path, "tiny", 1).checkpoint(1).exists()


def test_checkpoints_are_few_and_include_the_first_and_last(train, tiny_settings, tmp_path):
    run = train(tmp_path, tiny_settings(generations=20, games=100, sims=0, steps=1, layers=[4])).run
    assert [one.number for one in run.saved_generations()] == [0, 1, 2, 5, 10, 15, 18, 20]


@pytest.mark.parametrize(("playing", "fitting"), [(1, 1), (0.1, 3), (7, 0.2), (0.6, 0.6)])
def test_cheap_and_dear_settings_spend_the_same_budget(
    playing, fitting, train, tiny_settings, tmp_path, monkeypatch
):
    """By a clock on which games and fits cost exactly what they are told to."""
    clock = [0]

    def charging(jobs):
        clock[0] += sum(fitting if job.name.startswith("fit") else playing for job in jobs)
        return run_in_threads(jobs)

    def report(generation):
        clock[0] += 100  # which is free

    monkeypatch.setattr("inarow.training.loop.CPU_CLOCK", lambda: clock[0])
    settings = tiny_settings(generations=3, games=100, sims=0, steps=1, layers=[4])
    options = {"cpu_seconds": 30, "checkpoints": [0.5], "resumable": False}
    run = train(tmp_path, settings, runner=charging, report=report, **options).run
    last = run.history().generations[-1]
    assert last.cpu_seconds == pytest.approx(30, abs=(playing + fitting) / 2 + 1e-9)
    assert last.cpu_seconds == pytest.approx(last.number * (playing + fitting))
    halfway, _ = run.saved_generations()
    assert 15 <= halfway.cpu_seconds <= 15 + playing + fitting
    assert not run.games.exists()


def test_a_budget_may_outlast_a_dataset(train, tiny_settings, trained, tmp_path):
    shutil.copytree(trained.run.games, tmp_path / dataset_folder("club.csv"))
    settings = tiny_settings(dataset="club.csv", generations=1, steps=1, layers=[4])
    run = train(tmp_path, settings, cpu_seconds=1.5, checkpoints=[], resumable=False).run
    assert read_card(run.final_model()).games == 2400
    assert read_card(run.final_model()).generation > 1
