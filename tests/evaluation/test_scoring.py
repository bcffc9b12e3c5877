from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest

from inarow.evaluation.arena import Match
from inarow.evaluation.exam import Exam
from inarow.evaluation.scoring import ask_player, score_exam, score_match
from inarow.game.notation import parse_moves, position_after
from inarow.game.rules import CONNECT_FOUR, rules_of
from inarow.players.factory import make_player
from inarow.support.errors import InputError

RULES = CONNECT_FOUR
FIRST_COLUMN_FULL = np.array([position_after(RULES, parse_moves(RULES, "111111"))])
EXAM = Exam(np.array(["all"]), np.array([""]), FIRST_COLUMN_FULL, np.float32([[np.nan] + [0] * 6]))


@dataclass
class Cheat:
    """Spoils a random player's answer."""

    spoil: Any
    rules: Any = RULES

    def choose(self, positions, seeds):
        return self.spoil(make_player(self.rules, "random").choose(positions, seeds))


def always(move, dtype=None):
    return lambda answer: answer._replace(moves=np.full(len(answer.moves), move, dtype))


@pytest.mark.parametrize(
    "score",
    [
        lambda player: score_match(Match(RULES, make_player(RULES, "random"), player, 40, 0, 0)),
        lambda player: score_exam(RULES, player, EXAM),
        lambda player: ask_player(RULES, player, FIRST_COLUMN_FULL),
    ],
    ids=["match", "exam", "analysis"],
)
@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (always(0), "column 1 is full"),
        (always(7), "7 is not from 0 to 6"),
        (always(-1), "-1 is not from 0 to 6"),
        (always(3.0), "integers, not float64"),
        (always(True), "integers, not bool"),
        (lambda answer: answer._replace(moves=answer.moves[1:]), "moves as an array of shape"),
        (lambda answer: answer._replace(moves=answer.moves[:, None]), "moves as an array of shape"),
        (lambda answer: answer._replace(scores=None), "scores as an array of shape"),
        (lambda answer: answer.moves, "must answer with Choices, not ndarray"),
    ],
)
def test_an_illegal_answer_is_refused_and_its_player_named(score, spoil, why):
    with pytest.raises(InputError, match=f"(player B|the player), Cheat, .*{why}"):
        score(Cheat(spoil))


def test_a_taken_cell_is_refused():
    rules = rules_of("tictactoe")
    with pytest.raises(InputError, match=r"player A, Cheat, .* cell b2 is taken"):
        score_match(Match(rules, Cheat(always(4), rules), make_player(rules, "random"), 2, 0, 0))


@pytest.mark.parametrize("dtype", [np.int8, np.uint64])
def test_legal_moves_may_be_integers_of_any_size(dtype):
    assert score_exam(RULES, Cheat(always(3, dtype)), EXAM).mistakes == 0
