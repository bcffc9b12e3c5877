from xml.etree import ElementTree

import numpy as np
import pyspiel
import pytest

from inarow.game.board import Board
from inarow.support.errors import InputError


def test_a_board_prints_and_gives_the_movers_array():
    board = Board("4453").play(4)
    assert str(board).splitlines()[-4:] == [
        "    .  .  . (X) .  .  .",
        "    .  .  .  O  .  .  .",
        "    .  .  O  X  X  .  .",
        "    1  2  3  4  5  6  7",
    ]
    assert np.asarray(board)[-1].tolist() == [0, 0, 1, -1, -1, 0, 0]
    assert board == Board([4, 4, 5, 3, 4]) == eval(repr(board)) != Board("4453")


def test_playing_leaves_the_board_as_it_was():
    board = Board("11111")
    assert board.play(1).legal_moves == [2, 3, 4, 5, 6, 7]
    assert (board.moves, board.turn, board.legal_moves[0]) == ([1] * 5, 1, 1)


@pytest.mark.parametrize(
    ("ours", "theirs"), [("7x6", "connect_four"), ("3x3k3free", "tic_tac_toe")]
)
def test_random_games_go_as_in_openspiel(ours, theirs):
    rng = np.random.default_rng(0)
    for _ in range(20):
        board, state = Board(game=ours), pyspiel.load_game(theirs).new_initial_state()
        while not state.is_terminal():
            assert board.legal_actions() == state.legal_actions()
            place = rng.integers(len(board.legal_moves))
            board = board.play(board.legal_moves[place])
            state.apply_action(state.legal_actions()[place])
        assert board.is_over and not board.legal_moves
        assert board.winner == {1: 0, -1: 1, 0: None}[state.returns()[0]]


def test_the_picture_has_each_stone_and_rings_the_winning_line():
    picture = ElementTree.fromstring(Board("a1 a2 b1 b2 c1", "tictactoe")._repr_svg_())
    circles = picture.findall("{*}circle")
    assert [len({circle.get("fill") for circle in circles[:n]}) for n in (3, 6, 9)] == [1, 2, 3]
    assert [float(circle.get("stroke-width")) > 0 for circle in circles] == [False] * 6 + [True] * 3
    assert "".join(picture.itertext()) == "abc321"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Board("111111").play(1), "column 1, which is full"),
        (lambda: Board("1212121").play(3), "won the game"),
        (lambda: Board().play(0), "count from 1"),
        (lambda: Board().play(44), "not one move"),
        (lambda: Board().play(None), "columns are 1 to 7"),
        (lambda: Board().apply(-1), "actions are 0 to 6"),
        (lambda: Board([4, 45]), "not one move"),
        (lambda: Board(4453), "must be text"),
        (lambda: Board("4", game=7), "must be a name"),
    ],
)
def test_bad_moves_are_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()
