import ast
import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest

import inarow
from inarow import Board, InputError, Model
from inarow.cli.main import main
from inarow.interop.kaggle import kaggle_agent
from inarow.players.base import Choices


def leftmost(board, moves, rng):
    return moves[0]


class Stubborn:
    """Plays the first column, full or not."""

    def choose(self, positions, seeds):
        table = np.ones((len(positions), 7), np.float32)
        return Choices(np.zeros(len(positions), int), table, table / 7, table[:, 0])


def command(capsys, line):
    main([*line.split(), "--json"])
    return json.loads(capsys.readouterr().out)


def test_importing_loads_nothing_and_the_stub_lists_every_name():
    script = "import sys, inarow; print(dir(inarow), 'numpy' in sys.modules)"
    stub = ast.parse(Path(inarow.__file__ + "i").read_text())
    names = [node.asname for node in ast.walk(stub) if isinstance(node, ast.alias)]
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output == f"{sorted([*names, '__version__'])} False\n"
    assert [getattr(inarow, name).__name__ for name in names] == names


def test_the_version_is_the_packages(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"inarow {version('inarow')}\n"


def test_a_function_plays_on_the_board_that_it_is_shown():
    assert inarow.analyze(Board("111111"), leftmost)[0].best == 2
    assert inarow.analyze([Board("a3", "tictactoe")], leftmost)[0].best == "b3"
    assert inarow.match("basic", leftmost, np.int64(20)).score > 0.8


def test_a_model_plays_as_its_name_does():
    by_name = inarow.match("net:sims=4", "basic", games=10)
    assert inarow.match(Model(sims=4), "basic", games=10) == by_name


def test_an_onnx_file_plays_by_path_by_name_and_saved(onnx_file, capsys):
    file = onnx_file()
    logits, values = Model(file).predict([Board("2225"), Board()])
    assert (logits.tolist(), values.tolist()) == ([[0, 3, 0, 0, 1, 0, 0], [0] * 7], [0.25] * 2)
    assert command(capsys, "analyze 2225 --player net:model=mine.onnx,sims=0")["best"] == 2
    Model("mine.onnx").save("mine")
    for player in (file, "mine.onnx", "mine"):
        assert inarow.analyze("111152637", player)[0].best == 4  # a block, which takes search


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rows": 5}, r"must take a float32 `board` \(n, 6, 7\)"),
        ({"name": "input"}, "must take a float32 `board`"),
        ({"value": 3}, "its values are"),
        ({"value": [[0]]}, r"it gives float32 \(3, 7\) and float32 \(1, 3\)"),
    ],
)
def test_a_graph_that_breaks_the_contract_is_refused(onnx_file, changes, message):
    with pytest.raises(InputError, match=message):
        inarow.match(onnx_file(**changes), "random")


def test_saving_replaces_a_model_but_no_other_file(onnx_file):
    champion = Model(Model().save("mine"))
    Model(onnx_file()).save("mine")
    assert Model("mine").card.method == "imported"
    with pytest.raises(InputError, match="taken this one's place"):
        champion.save("copy")
    with pytest.raises(InputError, match="holds other files"):
        Model().save(".")
    assert sorted(file.name for file in Path().iterdir()) == ["mine", "mine.onnx"]


def test_commands_take_the_board_from_the_model_and_else_from_the_project(onnx_file, capsys):
    Model(onnx_file(rows=4, columns=5), "5x4k3").save("mine")
    Path("params.yaml").write_text("game: 9x7\npreset: p\npresets: {p: {game: tictactoe}}")

    def moves(options):
        return len(command(capsys, f"analyze {options}")["scores"])

    assert moves("--player net:model=mine,sims=0") == 5
    assert moves("--player random --game 4x4k3") == 4
    assert command(capsys, "analyze b2 --player random")["moves"] == "b2"
    assert command(capsys, "match random net:model=mine,sims=0 --games 2")["games"] == 2
    assert len(inarow.analyze("", "random")[0].scores) == 7  # Python reads no params.yaml
    main(["play", "--watch", "random", "net:model=mine,sims=0"])
    assert "1  2  3  4  5\n" in capsys.readouterr().out


def test_the_exam_needs_no_project_but_a_project_must_have_its_own():
    assert inarow.exam("perfect", game="tictactoe").mistakes == 0
    assert inarow.exam(leftmost, game="tictactoe").mistake_rate > 0.3
    assert not list(Path().iterdir())
    Path("dvc.yaml").touch()
    with pytest.raises(InputError, match="run `dvc repro exam`"):
        inarow.exam("basic")


@pytest.mark.parametrize("player", [Stubborn(), lambda board, moves, rng: 0])
def test_an_illegal_move_is_refused_wherever_it_is_made(player):
    Path("exam").write_text(json.dumps({"moves": "111111", "scores": [None] + [1] * 6}))
    full = {"board": [c for mark in (2, 1) * 3 for c in (mark, 0, 0, 0, 0, 0, 0)]}
    for ask in (
        lambda: inarow.match(player, player),
        lambda: inarow.analyze("111111", player),
        lambda: inarow.exam(player, "exam"),
        lambda: kaggle_agent(player)(full, {"rows": 6, "columns": 7, "inarow": 4}),
    ):
        with pytest.raises(InputError, match=r"full|illegal|must pick from"):
            ask()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("match(None, 'random')", "a player is a name, a model or a function, not None"),
        ("match('random', 4)", "a player is"),
        ("match('random', 'basic', games='10')", "games must be a whole number"),
        ("match('random', 'basic', games=0)", "games"),
        ("match('random', 'basic', seed=1.5)", "seed must be a whole number"),
        ("match('random', 'basic', opening_plies=None)", "opening_plies must be"),
        ("match('random', 'basic', game=7)", "game must be a name"),
        ("match(Model(), 'basic', game='9x7')", "plays connect4, not 9x7k4"),
        ("match(lambda board: 0, 'basic')", "TypeError"),
        ("match('gone.onnx', 'basic')", "cannot read gone.onnx"),
        ("analyze(4453)", "positions takes str or Board, not 4453"),
        ("analyze([Board(), Board(game='9x7')], 'basic')", "is no board of connect4"),
        ("analyze(Board('1212121'), 'basic')", "won the game"),
        ("exam('basic', files=[3])", "files takes"),
        ("Model(3)", "a model is a path"),
        ("Model(sims=-1)", "sims must not be negative"),
        ("Model(sims=10**9)", "sims is at most"),
        ("Model().predict('44')", "boards takes Board"),
        ("Model().save(None)", "folder must be a path"),
        ("load_positions(None)", "source must be a path"),
        ("load_positions('gone')", "cannot read gone"),
        ("load_positions('gone', hindsight='1')", "hindsight must be"),
        ("train(generation=3)", "^generation is not a setting: did you mean generations"),
        ("train(generations='3')", "^generations is '3'"),
        ("train(seed=2**32)", "seed"),
        ("train(game=['6x5k4'])", "game must be a name"),
        ("train(preset='quik')", "preset is 'quik', but must be one of"),
        ("train(method=[])", r"method is \[\], but must be one of"),
        ("train(teacher=3)", "a player is"),
        ("train(architecture=lambda rules, layers: 0)", "^architecture: name a function"),
        ("train(init_from=3)", "^init_from is 3"),
        ("train(mlflow='no')", "mlflow must be"),
        ("train(minimax_games=3)", "^minimax_games is 3"),
        ("train(minimax_games={'depth': 40})", "^minimax_games.depth: .* at most"),
        ("train('19x19k5_free', sims=100_000)", "^on 19x19k5_free, sims is at most"),
        ("train(dataset='minimax_games', opponent='basic')", "^a method with a dataset"),
        ("train(dataset='gone.csv')", "cannot read gone.csv"),
    ],
)
def test_a_bad_argument_is_named(call, message):
    with pytest.raises(InputError, match=message):
        eval(call, {name: getattr(inarow, name) for name in dir(inarow)})
