"""Boards other than Connect Four."""

import numpy as np
import pytest

from inarow.game.board import Board
from inarow.game.rules import rules_of
from inarow.support.errors import InputError
from inarow.web.insight import analysis, review
from inarow.web.roster import Roster
from inarow.web.views import board_view, position_view

RNG = np.random.default_rng(0)


def game(name, moves=""):
    rules = rules_of(name)
    return Board(moves, rules)


def test_cells_are_numbered_from_the_top_left():
    view = position_view(game("tictactoe", "a1 a2 b2 a3 c3"))
    assert view["owners"] == [1, -1, 0, 1, 0, -1, 0, -1, -1]
    assert (view["winningCells"], view["lastCell"]) == ([2, 4, 6], 2)
    with pytest.raises(InputError, match="a1, which is taken"):
        game("tictactoe", "a1 a1")


def test_tic_tac_toe_is_lost_by_answering_the_centre_on_an_edge():
    rows = analysis(game("tictactoe", "b2"), None, RNG)["moves"]
    assert {row["move"] for row in rows if row["verdict"] == 0} == {"a1", "a3", "c1", "c3"}
    assert review(game("tictactoe", "b2 b3 a3 c1 a1 a2 c3"), None, RNG)["lostAt"] == 1


def test_a_board_too_large_to_solve_gets_estimates_and_no_perfect_player():
    view = board_view(Roster(rules_of("five_in_a_row"), {}))
    keys = [player["key"] for player in view["players"]]
    assert "perfect" not in keys
    assert view["housePlayer"] in keys
    rows = analysis(game("five_in_a_row", "h8"), None, RNG)["moves"]
    assert [row["verdict"] for row in rows] == [None] * 224
    found = review(game("five_in_a_row", "h8 a1 i8 a3 j8 a5 k8 a7 l8"), None, RNG)
    assert (found["exact"], found["lostAt"] % 2, found["values"][-1]) == (False, 1, 1)
