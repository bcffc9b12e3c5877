import numpy as np
import pytest

from inarow.data.games import Kind
from inarow.game.notation import parse_position
from inarow.game.rules import CONNECT_FOUR
from inarow.support.tables import join_rows
from inarow.training.examples import examples_of, outcomes_of, win_shares, winners_moves

RULES = CONNECT_FOUR


@pytest.fixture
def won(written_game):
    """The first player wins. Values are the mover's, in hundredths."""
    games = written_game("1212121", 1)
    games.values[0, :7] = [10, -20, 40, 20, 60, -40, 80]
    return games


def test_value_targets_of_a_worked_example(won):
    won.kinds[0, 0], won.kinds[0, 3] = Kind.OPENING, Kind.EXPLORED
    # For the first player, from the last ply back, each is half its own value and half the next:
    #   6: (0.8 + 1) / 2 = 0.9    5: (0.4 + 0.9) / 2 = 0.65    4: (0.6 + 0.65) / 2 = 0.625
    #   3: explored, so -0.2      2: (0.4 - 0.2) / 2 = 0.1     1: (0.2 + 0.1) / 2 = 0.15
    values = examples_of(RULES, won, hindsight=0.5).values
    assert values == pytest.approx([-0.15, 0.1, 0.2, 0.625, -0.65, 0.9], abs=1e-6)


def test_hindsight_runs_from_the_movers_value_to_the_result(won):
    assert examples_of(RULES, won, 0).values == pytest.approx(won.values[0, :7] / 100)
    assert examples_of(RULES, won, 1).values == pytest.approx([1, -1, 1, -1, 1, -1, 1])


def test_a_draw_is_a_win_for_neither_side(written_game, drawn_game):
    games = written_game(drawn_game, 0)
    games.values[:] = 50
    assert examples_of(RULES, games, 1).values.tolist() == [0] * 42


def test_a_win_on_the_last_cell_is_the_second_players(written_game, game_won_on_the_last_cell):
    games = written_game(game_won_on_the_last_cell, -1)
    assert examples_of(RULES, games, 1).values.tolist() == [-1, 1] * 21


def test_an_unfinished_game_ends_on_its_last_value(written_game, won):
    stopped = written_game("444")
    stopped.values[0, :3] = [10, 30, -90]
    values = examples_of(RULES, join_rows([stopped, won]), 0.5).values
    assert values[:3] == pytest.approx([-0.25, 0.6, -0.9])


def test_the_opponents_turns_pass_the_result_on_and_are_no_examples(won):
    won.kinds[0, 0:7:2] = Kind.OPPONENT
    examples = examples_of(RULES, won, 0.5)
    expected = [parse_position(RULES, moves) for moves in ("1", "121", "12121")]
    np.testing.assert_array_equal(examples.positions, expected)
    assert examples.policies.argmax(axis=1).tolist() == [1, 1, 1]
    assert examples.values == pytest.approx([-0.225, -0.25, -0.7])


def test_the_winner_target_has_the_winners_moves_after_the_opening(written_game):
    games = written_game("12131415", -1)  # the rules are not checked here
    games.kinds[0, :2], games.kinds[0, 3::2] = Kind.OPENING, Kind.OPPONENT
    examples = winners_moves(RULES, games)
    assert examples.policies.argmax(axis=1).tolist() == [2, 3, 4]
    assert examples.positions[0].tolist() == list(parse_position(RULES, "121"))
    assert win_shares(games) == {"wins/first": 0, "wins/second": 1, "wins/against_opponent": 0}
    assert not len(winners_moves(RULES, written_game("1234", 0)).values)


def test_a_game_that_was_stopped_goes_as_its_last_mover_expected(written_game):
    games = written_game("4455")
    games.values[0, 3] = -95
    assert outcomes_of(games)[0, :4].tolist() == [1, -1, 1, -1]
