from collections import Counter

import numpy as np
import pytest

from inarow.evaluation.exam_making import exam_note, has_exam, make_exam
from inarow.game.bitboards import winning_moves
from inarow.game.notation import parse_position
from inarow.game.positions import ONGOING, after, states, symmetric_keys
from inarow.game.rules import CONNECT_FOUR, rules_of
from inarow.players.classic import PerfectPlayer
from inarow.support.jobs import run_in_threads

RULES = CONNECT_FOUR
PHASES = {"opening": range(2, 15), "middle": range(15, 29), "end": range(29, 41)}


def make(split, per_group=10, seed=0):
    return make_exam(RULES, split, per_group, seed, run_in_threads)


@pytest.fixture(scope="module")
def exam():
    return make("test")


def test_six_full_groups_of_distinct_positions(exam):
    assert list(Counter(exam.groups).values()) == [10] * 6
    assert len(set(symmetric_keys(RULES, exam.positions))) == 60


def test_moves_lead_to_positions_of_their_phase_with_no_win_in_one(exam):
    for group, moves, position in zip(exam.groups, exam.moves, exam.positions, strict=True):
        np.testing.assert_array_equal(parse_position(RULES, moves), position)
        assert len(moves) in PHASES[group.partition(",")[0]]
        assert not winning_moves(RULES, *position)


def test_outcomes_are_the_solvers(exam):
    late = exam.take(np.char.str_len(exam.moves) >= 15)
    scores = PerfectPlayer(RULES).choose(late.positions, np.arange(len(late.moves))).scores
    np.testing.assert_array_equal(late.outcomes, np.sign(scores))


def test_difficulty_is_the_length_of_perfect_play(exam):
    late = exam.take(np.char.str_len(exam.moves) >= 15)
    positions, plies = late.positions.copy(), np.zeros(len(late.moves), int)
    while (rows := states(RULES, positions) == ONGOING).any():
        moves = PerfectPlayer(RULES).choose(positions[rows], np.arange(rows.sum())).moves
        positions[rows] = after(RULES, positions[rows], moves)
        plies += rows
    np.testing.assert_array_equal(plies < 14, np.char.endswith(late.groups, "easy"))


@pytest.mark.parametrize("game", ["tictactoe", "3x3k3", "4x3k3_free"])
def test_a_tiny_board_gives_what_it_has_and_its_splits_share_nothing(game):
    rules = rules_of(game)

    def keys(split, seed):
        exam = make_exam(rules, split, 300, seed, run_in_threads)
        assert 0 < min(Counter(exam.groups).values()) < 300
        for moves, position in zip(exam.moves, exam.positions, strict=True):
            np.testing.assert_array_equal(parse_position(rules, moves), position)
        return set(symmetric_keys(rules, exam.positions))

    test = keys("test", seed=1)
    assert not test & keys("validation", seed=2)
    assert test & keys("test", seed=2)


def test_a_large_board_has_only_late_positions_and_says_so():
    rules = rules_of("9x7k4")
    exam = make_exam(rules, "test", 10, 0, run_in_threads)
    assert {group.partition(",")[0] for group in exam.groups} == {"middle", "end"}
    assert min(map(len, exam.moves)) >= 33
    assert "33 stones or more" in exam_note(rules)
    np.testing.assert_array_equal(exam.outcomes, PerfectPlayer(rules, False).scores(exam.positions))
    assert not exam_note(RULES)


@pytest.mark.parametrize("game", ["five_in_a_row", "10x9k3"])
def test_there_is_no_exam_without_a_solver_or_where_games_end_long_before_its_reach(game):
    assert not has_exam(rules_of(game))
