"""Boards other than Connect Four."""

import numpy as np
import pytest

from inarow.game.board import Board
from inarow.game.rules import rules_of
from inarow.network.model import Model
from inarow.players.casual import Seat, ask
from inarow.players.factory import make_player
from inarow.support.errors import InputError
from inarow.web.analysis import analyze, review
from inarow.web.app import board_view, position_view
from inarow.web.menu import Menu


def game(name, moves=""):
    return Board(moves, name)


def test_cells_are_numbered_from_the_top_left():
    view = position_view(game("tictactoe", "a1 a2 b2 a3 c3"))
    assert view["owners"] == [1, -1, 0, 1, 0, -1, 0, -1, -1]
    assert (view["winningCells"], view["lastCell"]) == ([2, 4, 6], 2)
    with pytest.raises(InputError, match="a1, which is taken"):
        game("tictactoe", "a1 a1")


def test_tic_tac_toe_is_lost_by_answering_the_centre_on_an_edge():
    rows = analyze(game("tictactoe", "b2"), None)["moves"]
    assert {row["move"] for row in rows if row["verdict"] == 0} == {"a1", "a3", "c1", "c3"}
    assert review(game("tictactoe", "b2 b3 a3 c1 a1 a2 c3"), None)["lostAt"] == 1


def test_a_board_too_large_to_solve_gets_estimates_and_no_perfect_player():
    view = board_view(Menu(rules_of("five_in_a_row"), {}))
    keys = [player["key"] for player in view["players"]]
    assert "perfect" not in keys
    assert view["housePlayer"] in keys
    rows = analyze(game("five_in_a_row", "h8"), None)["moves"]
    assert [row["verdict"] for row in rows] == [None] * 224
    found = review(game("five_in_a_row", "h8 a1 i8 a3 j8 a5 k8 a7 l8"), None)
    assert (found["exact"], found["lostAt"] % 2, found["values"][-1]) == (False, 1, 1)


@pytest.mark.parametrize("name", ["9x7k4", "five_in_a_row"])
@pytest.mark.parametrize("seed", range(4))
def test_an_estimate_changes_its_outcome_at_mistakes_and_nowhere_else(name, seed):
    board, player = game(name), make_player(rules_of(name), "basic" if seed % 2 else "heuristic")
    rng = np.random.default_rng(seed)
    while not board.is_over:
        board = board.apply(int(ask(player, board.position, rng).moves[0]))
    found = review(board, None)
    outcomes = np.sign(found["values"]) * (np.abs(found["values"]) > 0.5)
    assert [m["ply"] for m in found["mistakes"]] == np.flatnonzero(np.diff(outcomes)).tolist()
    assert (found["lostAt"] is None) == (board.winner is None)
    for mistake in found["mistakes"]:
        others = {*map(str, game(name, board.moves[: mistake["ply"]]).legal_moves)}
        assert mistake["better"] in others - {str(board.moves[mistake["ply"]])}


def test_minimax_reviews_in_place_of_a_model_that_does_not_load(tmp_path):
    board = game("9x7k4", "1212131")
    found = review(board, lambda: Model(tmp_path, board.rules))
    assert "is not a model folder" in found["problem"]
    assert (found["lostAt"], found["mistakes"][-1]["better"]) == (5, "1")


def test_the_menu_has_the_players_that_fit_the_board_and_each_only_once():
    menu = Menu(rules_of("9x9k7"), {})
    assert {"random", "fixed", "basic", "mcts"} == {key for key in menu.entries if ":" not in key}
    player = make_player(menu.rules, "minimax")
    assert menu.admit(Seat("Minimax", player)) == "minimax:depth=4"
