import numpy as np
import pytest

from inarow.game.notation import format_moves, parse_position
from inarow.game.rules import rules_of
from inarow.players.factory import make_player
from inarow.support.errors import InputError


def favourites(moves, game="five_in_a_row"):
    rules = rules_of(game)
    position = parse_position(rules, moves)[None]
    (policy,) = make_player(rules, "heuristic").choose(position, np.arange(1)).policy
    return {format_moves(rules, [move]) for move in np.flatnonzero(policy)}


@pytest.mark.parametrize(
    ("moves", "right"),
    [
        pytest.param("a1 h8 a2 i8 a3 j8 a4 k8", "a5", id="wins before it blocks"),
        pytest.param("d4 a1 e5 a3 g7 a5 h8 o1", "f6", id="wins in a gap"),
        pytest.param("h8 a1 i8 b1 j8 c1 o15 d1", "e1", id="blocks a four before its open four"),
        pytest.param("h8 o1 a9 n2 c14 l4 h12 k5", "m3", id="blocks a broken four"),
        pytest.param("h8 c3 i8 c4 j8 c5", "g8 k8", id="makes an open four before it blocks"),
        pytest.param("h8 a1 i8 o1 j8", "g8 k8", id="blocks an open three"),
        pytest.param("h8 a1 i9 o1 k11", "j10", id="blocks a broken open three"),
        pytest.param("h8 f8 i8 o1 j8", "k8", id="blocks a three on its open side"),
        pytest.param("h8 c3 i8 c4 j9 o15 j10 c5", "c2 c6", id="blocks a three before it forks"),
        pytest.param("h8 a1 i8 o1 j9 a15 j10 o15", "j8 g7 k11", id="forks"),
        pytest.param("h8 a1 i8 o1 k9 a15 k10", "k8", id="blocks a fork"),
    ],
)
def test_five_in_a_row(moves, right):
    assert favourites(moves) <= set(right.split())


def test_a_three_with_no_room_for_five_is_left_alone():
    assert "d1" not in favourites("a1 e1 b1 h8 c1")


def test_lines_do_not_wrap_round_the_edge():
    assert not favourites("m8 h3 n8 h4 o8 d13 a7") & {"l8", "b7"}


def test_other_boards():
    assert favourites("12121", "connect4") == {"1"}
    assert favourites("a1 b2 a2", "tictactoe") == {"a3"}
    with pytest.raises(InputError, match="k up to 6"):
        make_player(rules_of("9x9k7_free"), "heuristic")
