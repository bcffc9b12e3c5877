import numpy as np
import pyspiel
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inarow.game.notation import format_moves, parse_moves, parse_position, position_of_board
from inarow.game.positions import stone_counts, to_boards
from inarow.game.rules import CONNECT_FOUR
from inarow.support.errors import InputError

RULES = CONNECT_FOUR
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
columns = st.lists(st.integers(0, 6), max_size=45)


def test_columns_count_from_one():
    assert parse_moves(RULES, "4453") == [3, 3, 4, 2]
    assert parse_position(RULES, "").tolist() == [0, 0]
    assert parse_position(RULES, "112").tolist() == [1 << 1, 1 << 0 | 1 << 7]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("440", "move 3 is '0', but columns count from 1"),
        ("48", "move 2 is '8', but columns are 1 to 7"),
        ("4 x", "move 2 is 'x'"),
        ("-1", "move 1 is '-'"),
        ("4444444", "move 7 goes into column 4, which is full"),
        ("1212121", "move 7 won the game, so there is nothing left to play"),
        ("12121213", "move 7 won the game, so no move can follow"),
    ],
)
def test_errors_name_the_move(text, message):
    with pytest.raises(InputError, match=message):
        parse_position(RULES, text)


def test_errors_tell_a_draw_from_a_win_on_the_last_cell(drawn_game, game_won_on_the_last_cell):
    with pytest.raises(InputError, match="move 42 filled the board"):
        parse_position(RULES, drawn_game)
    with pytest.raises(InputError, match="move 42 won the game"):
        parse_position(RULES, game_won_on_the_last_cell)


@seeded
@given(columns, st.sampled_from(["", " ", ",", "; ", "\t"]))
def test_moves_survive_formatting(moves, separator):
    assert parse_moves(RULES, separator.join(format_moves(RULES, moves))) == moves


@seeded
@given(columns)
def test_accepts_exactly_the_unfinished_games(moves):
    state, legal = pyspiel.load_game("connect_four").new_initial_state(), True
    for move in moves:
        if legal := legal and move in state.legal_actions():
            state.apply_action(move)
    if legal and not state.is_terminal():
        assert stone_counts(parse_position(RULES, format_moves(RULES, moves))[None]) == [len(moves)]
    else:
        with pytest.raises(InputError):
            parse_position(RULES, format_moves(RULES, moves))


@seeded
@given(st.text() | st.text("012345678 ,-"))
def test_any_text_is_a_position_or_an_input_error(text):
    try:
        position = parse_position(RULES, text)
    except InputError as error:
        assert str(error).startswith("move ")
    else:
        assert stone_counts(position[None]) == [sum(symbol in "1234567" for symbol in text)]


def test_reads_kaggle_boards(random_positions):
    positions = random_positions(100)
    for position, board in zip(positions, to_boards(RULES, positions), strict=True):
        first_positive = board.astype(int) * (-1) ** np.count_nonzero(board)
        marks = (first_positive % 3).ravel().tolist()
        np.testing.assert_array_equal(position_of_board(RULES, marks), position)


@pytest.mark.parametrize(
    ("board", "message"),
    [
        ([0] * 41, "42 cells"),
        ([0] * 41 + [3], "each 0, 1 or 2"),
        ("0" * 42, "must list"),
        ([0] * 41 + [2], "as many stones"),
        ([1] + [0] * 41, "floats"),
        ([0] * 35 + [1, 1, 1, 1, 2, 2, 2], "over"),
    ],
)
def test_refuses_impossible_boards(board, message):
    with pytest.raises(InputError, match=message):
        position_of_board(RULES, board)
