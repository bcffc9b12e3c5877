import json
import subprocess
import sys

import pytest

import inarow
from inarow.cli.main import main

# 121212: the first player wins in column 1, and loses after any move but that or a block.
KAGGLE = {
    "board": [0] * 21 + [1, 2, 0, 0, 0, 0, 0] * 3,
    "move score": [18, -3, -18, -18, -18, -18, -18],
}


def run(capsys, *arguments):
    main([*map(str, arguments), "--json"])
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_match_agrees_with_the_api(capsys):
    (result,) = run(capsys, "match", "minimax:depth=2", "random", "--games", 40, "--seed", 3)
    assert result["wins"] + result["draws"] + result["losses"] == result["games"] == 40
    assert 0.5 < result["score_interval"][0] < result["score"]
    assert result == inarow.match("minimax:depth=2", "random", 40, seed=3).model_dump(mode="json")


def test_analyze_gives_exact_scores_and_null_for_a_full_column(capsys):
    (empty,) = run(capsys, "analyze", "--player", "perfect")
    assert empty == {"moves": "", "best": 4, "scores": [-2, -1, 0, 1, 0, -1, -2]}
    (full,) = run(capsys, "analyze", "111", "111", "--player", "basic")
    assert (full["moves"], full["scores"][0]) == ("111111", None)


@pytest.mark.parametrize(
    ("game", "moves", "written", "best"),
    [
        ("tic-tac-toe", "A1,a2;B2a3", "a1 a2 b2 a3", "c3"),
        ("gomoku", "h8 g8 i8 a1 j8 a2 k8 a3", "h8 g8 i8 a1 j8 a2 k8 a3", "l8"),
        ("9x7", "9 1 9 1 9 1", "919191", 9),
        ("12x6k4", "11,1,11,1,11,1", "11 1 11 1 11 1", 11),
    ],
)
def test_analyze_speaks_each_boards_notation(capsys, game, moves, written, best):
    (result,) = run(capsys, "analyze", moves, "--game", game, "--player", "basic")
    assert (result["moves"], result["best"]) == (written, best)
    main(["analyze", moves, "--game", game, "--player", "basic"])
    assert f"{best}: 2" in capsys.readouterr().out


def test_a_file_is_reported_and_one_flag_settles_it(capsys, tmp_path):
    (file := tmp_path / "file").write_text("0 1 0 1 0 1 18\n")
    reading = ["--file", str(file), "--read-as", "from-0,scored", "--player", "basic", "--json"]
    for command, key, value in (("analyze", "moves", "121212"), ("exam", "positions", 1)):
        main([command, *reading])
        out, err = capsys.readouterr()
        assert json.loads(out)[key] == value
        assert f"read 1 position from {file}: lines of moves with scores, columns from 0" in err


def test_a_file_as_people_save_it_reads_like_a_clean_one(capsys, tmp_path):
    (tmp_path / "clean").write_text("4453\n121212\n")
    (tmp_path / "messy").write_bytes(
        '\ufeffMy games\r\nMoves\r\n\r\n4 4 5 3;\r\n"1,2,1,2,1,2"'.encode()
    )
    clean, messy = (
        run(capsys, "analyze", "--file", tmp_path / name, "--player", "minimax")
        for name in ("clean", "messy")
    )
    assert clean == messy
    assert clean[1]["best"] == 1


@pytest.mark.parametrize("command", ["analyze", "exam"])
@pytest.mark.parametrize(
    "text",
    [
        "Set 1\r\nposition;score\r\n4453;-2\r\n\r\n121212;18\r\n5;0",
        "4 4 5 3 -2\n1 2 1 2 1 2 18\n5 0\n",
        'Id,Moves,Score\n1,"4,4,5,3",-2\n2,121212,18\n3,5,\n',
    ],
)
def test_positions_with_scores_read_as_ponss_do(capsys, tmp_path, command, text):
    results = []
    for content in ("4453 -2\n121212 18\n5 0\n", text):
        (tmp_path / "file").write_bytes(content.encode())
        results.append(run(capsys, command, "--file", tmp_path / "file", "--player", "fixed"))
    assert results[0] == results[1]
    assert [r.get("moves", r.get("positions")) for r in results[0]] in (
        [3],
        ["4453", "121212", "5"],
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("4 4 0", "give --read-as from-0"),
        ("id,moves\n1,", "line 2: it has no moves"),
        ("4453 2", "line 2: expected moves and then a score"),
        ("4453 drew", "'drew' is no move"),
    ],
)
def test_a_doubtful_first_line_is_refused_not_misread(capsys, tmp_path, line, message):
    (tmp_path / "file").write_text(f"{line}\n44\n")
    with pytest.raises(SystemExit, match="2"):
        main(["analyze", "--player", "basic", "--file", str(tmp_path / "file")])
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    "line",
    [
        "121212 18",
        json.dumps(KAGGLE),
        json.dumps({"moves": "121212", "scores": KAGGLE["move score"]}),
    ],
)
def test_exam_reads_each_format(capsys, tmp_path, line):
    (tmp_path / "exam").write_text(line)
    for player, rate in (("basic", 0), ("fixed", 1)):
        (result,) = run(capsys, "exam", "--player", player, "--file", tmp_path / "exam")
        assert result["mistake_rate"] == result["groups"]["exam"]["mistake_rate"] == rate


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("4453", "expected moves and then a score"),
        ("4483 1", "move 3 is '8', but columns are 1 to 7"),
        ("4453 2", "it states '2', but the moves give a score of -2"),
        (json.dumps(KAGGLE | {"board": KAGGLE["board"][::-1]}), "a stone floats"),
        (json.dumps(KAGGLE | {"move score": [-99] * 7}), "column 1 is open, but has -99"),
        ('{"game": "7x3k3", "moves": "44"}', "from 7x3k3, not connect4"),
        ('{"moves": "44", "scores": [1]}', "`scores` must list 7 numbers"),
    ],
)
def test_a_bad_exam_line_is_named(capsys, tmp_path, line, message):
    (tmp_path / "exam").write_text(f"121212 18\n\n{line}\n")
    with pytest.raises(SystemExit, match="2"):
        main(["exam", "--player", "basic", "--file", str(tmp_path / "exam")])
    error = capsys.readouterr().err
    assert "exam, line 3: " in error
    assert message in error


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("match random minmax", "unknown player 'minmax'"),
        ("match random basic --games 7", "must be even"),
        ("match random basic --seed -1", "must not be negative"),
        ("match random basic --game go", "unknown game 'go'"),
        ("match random basic --game 20x6k4", "3 to 19 columns and rows"),
        ("match random basic --game 4x4k5", "k must be from 3 to 4"),
        ("match random minimax:depth=30", "depth is at most 18"),
        ("match random mcts:sims=200000 --game gomoku", "sims is at most 111,111"),
        ("match random perfect --game 9x7k4_free", "too large to solve"),
        ("match random perfect:nodes=9 --game 5x4k4", "too hard to solve in 9 nodes"),
        ("exam --player basic --game gomoku", "no exam"),
        ("analyze b2 b2 --player basic --game tictactoe", "move 2 goes on b2, which is taken"),
        ("analyze b2 d1 --player basic --game tictactoe", "'d1', but cells are a1 to c3"),
        ("analyze 4453 --player basic --game 12x6k4", "columns are 1 to 12, with gaps"),
        ("match random net:model=nowhere", "nowhere is not a model folder"),
        ("analyze 1111111 --player basic", "column 1, which is full"),
        ("analyze --file nowhere --player basic", "cannot read nowhere"),
    ],
)
def test_bad_input_exits_with_one_message(capsys, arguments, message):
    with pytest.raises(SystemExit, match="2"):
        main(arguments.split())
    output = capsys.readouterr()
    assert output.out == ""
    assert message in output.err
    assert output.err.count("\n") == 1


def test_the_champion_plays_without_the_training_libraries(tmp_path):
    script = (
        "import sys, inarow; print(inarow.analyze('')[0].best, "
        "{'tensorflow', 'mlflow', 'prefect'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path) == b"4 set()\n"
