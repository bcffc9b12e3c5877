"""`inarow play` in the terminal."""

import io
import signal
import subprocess
import sys

import pytest

from inarow.cli.main import main

SCRIPT = "import sys; from inarow.cli.main import main; main(sys.argv[1:])"


@pytest.fixture
def play(capsys, monkeypatch):
    def run(arguments, typed=""):
        keys = typed.encode() if isinstance(typed, str) else typed
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(keys)))
        main(["play", *arguments.split()])
        return capsys.readouterr()

    return run


def moves_of(output):
    return output.out.splitlines()[-1].removeprefix("Moves: ")


def test_a_won_game_shows_its_line(play):
    output = play("--opponent fixed", "1\n1\n1\n1\n")
    assert moves_of(output) == "1414141"
    assert (
        "   [X] .  .  .  .  .  .\n"
        + "   [X] .  .  O  .  .  .\n" * 3
        + "    1  2  3  4  5  6  7\n\nRed (X) wins.\n"
    ) in output.out


@pytest.mark.parametrize(
    ("arguments", "typed", "moves"),
    [
        ("--opponent fixed --side second", "1", "414"),
        ("--opponent fixed", "1\n2\nundo\n3", "1434"),
        ("--opponent fixed", "1\n2\nu\nU\nredo\nr", "1424"),
        ("--opponent fixed", "1\n2\nundo\n3\nredo", "1434"),
        ("--opponent fixed", "1\nnew\n2\nquit\n3", "24"),
        ("--opponent fixed", "1\n1\n1\n1\n2\nundo", "141414"),
        ("--opponent human 44", "1\r\n\r\n2\r\nundo\r\n", "441"),
        ("12121", "", "121211"),
    ],
)
def test_sides_and_commands(play, arguments, typed, moves):
    assert moves_of(play(arguments, typed)) == moves


def test_a_hint_finds_the_win_and_plays_nothing(play):
    output = play("121212", "hint\n")
    assert "Hint: play 1." in output.out
    assert moves_of(output) == "121212"


def test_slips_are_explained_and_cost_nothing(play):
    output = play("111111 --opponent fixed", b"1\n8\n23\n\xff\nundo\n2\n")
    reasons = ["is full", "'8' is not a move", "'23' is not", "is not a move", "no move of yours"]
    assert all(r in line for r, line in zip(reasons, output.err.splitlines(), strict=True))
    assert moves_of(output) == "11111124"


def test_a_watched_game_runs_to_its_end_and_follows_the_seed(play, drawn_game):
    first, again, other = (play(f"--watch random basic --seed {seed}").out for seed in (1, 1, 2))
    assert first == again != other
    assert " wins.\n" in first
    assert "The game is drawn." in play(f"{drawn_game[:-1]} --watch random random").out


def test_colour_is_for_terminals_that_want_it(play, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b" not in play("44").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "\x1b" in play("44").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in play("44").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--opponent minmax", "unknown player"),
        ("--web --opponent net:model=nowhere", "not a model folder"),
        ("1111111", "column 1, which is full"),
        ("--watch basic basic --side second", "--side does not go with --watch"),
        ("--seed -1", "must not be negative"),
        ("--port 80", "go with --web"),
        ("--web --port 70000", "from 0 to 65535"),
    ],
)
def test_bad_arguments(play, capsys, arguments, message):
    with pytest.raises(SystemExit, match="2"):
        play(arguments)
    output = capsys.readouterr()
    assert (output.out, message in output.err) == ("", True)


@pytest.mark.parametrize("arguments", ["--opponent basic", "--watch perfect:book=false basic"])
def test_ctrl_c_ends_a_prompt_or_a_search(arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-c", SCRIPT, "play", *arguments.split()]
    with subprocess.Popen(command, text=True, **pipes) as process:
        next(line for line in process.stdout if "1  2  3" in line)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
        assert "Traceback" not in process.stderr.read()


def test_the_champion_opens_in_the_middle_without_the_slow_libraries(tmp_path):
    report = "; print({'tensorflow', 'keras', 'mlflow', 'prefect', 'starlette'} & set(sys.modules))"
    command = [sys.executable, "-c", SCRIPT + report, "play", "--side", "second"]
    output = subprocess.check_output(command, cwd=tmp_path, input="", text=True)
    assert output.endswith("Moves: 4\nset()\n")


def test_free_placement_has_letters_and_row_numbers(play):
    output = play("--game tictactoe --opponent human", "A1\nb3\nb3\n")
    assert " 3  . (O) .\n 2  .  .  .\n 1  X  .  .\n    a  b  c\n" in output.out
    assert "b3, which is taken" in output.err
    assert moves_of(output) == "a1 b3"
