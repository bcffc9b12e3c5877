import numpy as np
import pytest

from inarow.evaluation.exam import Exam, exam_result
from inarow.game.positions import empty_boards
from inarow.game.rules import CONNECT_FOUR
from inarow.players.base import Choices

# The group, the outcomes of three moves, the move chosen, and what it throws away.
QUESTIONS = [
    ("middle", [1, 0, -1], 0, 0),
    ("middle", [1, 0, -1], 1, 1),
    ("middle", [1, np.nan, -1], 2, 2),
    ("end", [np.nan, 0, -1], 2, 1),
    ("end", [1, 1, 0], 1, 0),
    ("end", [-1, -1, np.nan], 1, 0),
    ("end", [0, 0, -1], 0, 0),
]
GROUPS, OUTCOMES, MOVES, LOSSES = map(np.array, zip(*QUESTIONS, strict=True))
EXAM = Exam(GROUPS, np.full(7, ""), empty_boards(7, CONNECT_FOUR), OUTCOMES.astype(np.float32))
CHOICES = Choices(MOVES, scores=None, policy=None, values=None)


def test_a_mistake_is_a_worse_outcome_than_the_best():
    np.testing.assert_array_equal(EXAM.losses(CHOICES), LOSSES)


def test_lost_positions_count_in_the_denominator():
    result = exam_result(EXAM, CHOICES)
    assert (result.positions, result.mistakes) == (7, 3)
    assert result.mistake_rate == pytest.approx(3 / 7)
    assert result.interval == pytest.approx((0.158, 0.750), abs=1e-3)


def test_groups_are_graded_apart_and_keep_their_order():
    groups = exam_result(EXAM, CHOICES).groups
    counts = [(name, grade.mistakes, grade.positions) for name, grade in groups.items()]
    assert counts == [("middle", 2, 3), ("end", 1, 4)]
