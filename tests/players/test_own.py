import sys

import pytest

import inarow
from inarow.support.errors import InputError

MORE = """
def above_the_opponent(board, moves, rng):
    return int((board[-1] == -1).argmax())

def off_the_board(board, moves, rng):
    return 7

def broken(board, moves, rng):
    return 1 / 0
"""


@pytest.fixture(autouse=True)
def my_players(tmp_path, monkeypatch, example):
    (tmp_path / "my_players.py").write_text(
        example("methods.md", "Your own player", "python") + MORE
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    sys.modules.pop("my_players", None)


def test_the_example_plays_the_same_match_every_time():
    a, b = "python:my_players:central", "random"
    assert inarow.match(a, b).score > 0.7
    assert inarow.match(a, b) == inarow.match(a, b)


def test_the_board_is_the_movers_with_the_top_row_first():
    answers = inarow.analyze(["6", "62"], "python:my_players:above_the_opponent")
    assert [answer.best for answer in answers] == [6, 2]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("python:my_players:off_the_board", r"returned 7, but must pick from \[0, 1, 2"),
        ("python:my_players:broken", r"ZeroDivisionError.*my_players.py, line \d+"),
        ("python:my_players:missing", "cannot import my_players:missing"),
        ("python:my_players.py", "name a function"),
    ],
)
def test_a_fault_in_the_users_code_is_named(name, message):
    with pytest.raises(InputError, match=message):
        inarow.analyze("4", name)
