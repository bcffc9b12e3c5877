import shutil
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pytest

import inarow
from inarow import Board, InputError, Model
from inarow.data.minimax_games import play_minimax_games
from inarow.game.rules import CONNECT_FOUR
from inarow.interop.export import export_model
from inarow.network.model import read_card
from inarow.promotion.gate import judge
from inarow.settings.params import load_settings
from inarow.settings.schema import MinimaxGames, PromotionSettings
from inarow.support.jobs import run_in_threads

ROOT = Path(__file__).parents[2]
SMALL = {"generations": 1, "games": 100, "sims": 2, "steps": 2, "layers": (8,), "batch_size": 32}


def test_a_run_has_the_weights_of_the_loop_and_writes_only_what_is_saved(trained):
    run = inarow.train(seed=trained.run.seed, **trained.settings.model_dump())
    theirs = read_card(trained.run.final_model())
    assert (run.model.card.files, run.model.card.games_sha256) == (
        theirs.files,
        theirs.games_sha256,
    )
    assert run.history.games.to_dict() == {number: 400 * number for number in range(7)}
    curve = run.plot().axes[0].lines[0]
    assert curve.get_xdata()[-1] == 6 and curve.get_ydata()[-1] > curve.get_ydata()[0]
    assert not list(Path().iterdir())
    assert Model(run.save("mine")).card == run.model.card


@pytest.mark.parametrize("method", ["self_play", "imitate_minimax"])
def test_settings_are_the_pipelines_but_for_those_given(monkeypatch, method):
    def stop(rules, settings, *_, **__):
        raise LookupError(settings)

    monkeypatch.setattr("inarow.training.loop.train", stop)
    monkeypatch.setattr("inarow.api.training.play_minimax_games", stop)
    text = (ROOT / "params.yaml").read_text().replace("game: connect4", "game: 5x4k3")
    Path("params.yaml").write_text(text)
    theirs = load_settings()
    with pytest.raises(LookupError) as stopped:
        inarow.train("5x4k3", method=method, games=np.int64(5000))
    expected = theirs.methods[method].model_copy(update={"games": 5000})
    assert theirs.methods[method].games < 5000
    assert stopped.value.args[0] == (theirs.minimax_games if expected.dataset else expected)


def test_a_function_and_a_model_play_the_games_of_a_continued_training(trained_model):
    def teacher(board, moves, rng):
        seen.append(board.shape)
        return moves[0]

    seen, model = [], Model(trained_model, sims=0)
    run = inarow.train(teacher=teacher, opponent=model, init_from=model, **SMALL)
    assert len(seen) > 100 and run.history["wins/against_opponent"][1] < 0.5
    assert model.card.sha256 == run.model.card.parent.sha256
    assert model.card.sha256 in run.settings["opponent"]


def test_stored_games_are_learnt_from_and_the_run_is_logged():
    from inarow.tracking.store import connect

    Path("club.txt").write_text("1212121\n" * 3)
    assert inarow.train("5x4k4", dataset=Path("club.txt"), **SMALL).model.card.games == 3
    games = {"games": 150, "depth": 1}
    run = inarow.train(dataset="minimax_games", minimax_games=games, mlflow=True, **SMALL)
    client = connect()
    (logged,) = client.search_runs([client.get_experiment_by_name("inarow-connect4").experiment_id])
    assert (logged.info.status, logged.data.metrics["games/total"]) == ("FINISHED", 150)
    assert logged.data.tags["model_sha256"] == run.model.card.sha256


def test_positions_are_those_before_each_move_with_the_movers_outcome():
    Path("club.txt").write_text("1212121\n")
    data = inarow.load_positions("club.txt", "5x4k4")
    assert np.array_equal(data.boards, [Board("1212121"[:ply], "5x4k4") for ply in range(7)])
    assert data.policies.argmax(axis=1).tolist() == [0, 1, 0, 1, 0, 1, 0]
    assert data.values.tolist() == [1, -1, 1, -1, 1, -1, 1]
    boards, policies, values = map(np.concatenate, zip(*data.batches(3, seed=0), strict=True))
    order = np.abs(boards).sum(axis=(1, 2)).astype(int)
    assert sorted(order) == list(range(7)) != order.tolist()
    assert (policies == data.policies[order]).all() and (values == data.values[order]).all()


def test_a_dataset_tells_its_game():
    rules = Board(game="tictactoe").rules
    play_minimax_games(rules, MinimaxGames(games=100, depth=1), Path(), run_in_threads)
    assert inarow.load_positions("data/minimax_games").boards.shape[1:] == (3, 3)
    with pytest.raises(InputError, match="does not hold connect4 games"):
        inarow.load_positions("data/minimax_games", "connect4")


def test_a_network_trained_elsewhere_gets_search_and_passes_the_gate(example, monkeypatch):
    games = MinimaxGames(games=1500, depth=2, opening_plies=4)
    play_minimax_games(CONNECT_FOUR, games, Path(), run_in_threads)
    from inarow.network.architecture import keras

    keras.utils.set_random_seed(0)
    exec(example("python.md", "A network trained elsewhere", "python"), names := {})
    boards = [Board("4453"), Board("121")]
    policies, values = names["fitted"](np.array(boards))
    logits, ours = Model("mine").predict(boards)
    assert np.allclose(keras.ops.softmax(logits), policies, atol=1e-5)
    assert np.allclose(ours, values[:, 0], atol=1e-5)

    floors = {"least_scores": {"random": 0.6}, "floor_games": 400, "most_mistakes": 0.9}
    settings = PromotionSettings(**floors, exam_positions=10, most_seconds=10.0, sims=2)
    evidence = judge(CONNECT_FOUR, Path("mine"), None, settings)
    assert evidence.passed and len(evidence.floors) == 5

    monkeypatch.setattr("inarow.interop.export.GAMES", 2)
    export_model(Path("mine"), Path("export"))
    assert "trained outside inarow" in Path("export/README.md").read_text()
    with pytest.raises(InputError, match="can only play"):
        inarow.train(init_from="mine")
    with pytest.raises(InputError, match="outputs must be a dict"):
        inarow.match(names["fitted"], "random")


def test_the_notebook_runs_in_a_kernel_that_has_used_tensorflow(tmp_path):
    notebook = nbformat.read(shutil.copy(ROOT / "examples/train.ipynb", tmp_path), 4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell("import tensorflow as tf; tf.ones(1) + 1"))
    nbclient.NotebookClient(notebook, timeout=600, kernel_name="python3").execute()
    shown = [
        out.data for cell in notebook.cells for out in cell.get("outputs", []) if "data" in out
    ]
    kinds = [kind for data in shown for kind in data if kind != "text/plain"]
    assert kinds == ["image/svg+xml", "text/html", "image/png", "image/svg+xml"]
    assert Model("mine").game == "6x5k4"
