import math
import re
from dataclasses import dataclass

import pytest

from inarow.game.rules import Rules, rules_of
from inarow.interop.gomocup import Brain
from inarow.players.classic import BasicPlayer
from inarow.players.factory import make_timed_player
from inarow.players.timed import TimedPlayer
from inarow.support.errors import InputError

FOUR = "1,2,{0}|2,2,{0}|3,2,{0}|4,2,{0}|0,2,{1}"  # which 5,2 makes five


def talk(script, player="basic", only=None):
    brain = Brain(lambda rules: make_timed_player(rules, player), only and rules_of(only))
    return list(brain.answers(f"{line}\r\n" for line in script.split("|")))


def test_a_game_with_a_move_taken_back():
    script = "start 7||INFO folder /a b|BEGIN|TURN 3,2|TAKEBACK 3,4|TAKEBACK 3,2|TURN 0, 0|RESTART"
    answers = talk(f"{script}|TURN 3,3|END|ABOUT", "fixed")
    assert answers == ["OK", "3,3", "3,4", "OK", "OK", "3,2", "OK", "3,2"]


@pytest.mark.parametrize("sides", [(1, 2), (2, 1)])
def test_it_wins_and_blocks_on_a_board_that_is_not_square(sides):
    assert talk(f"RECTSTART 8,5|BOARD|{FOUR.format(*sides)}|DONE") == ["OK", "5,2"]


@pytest.mark.parametrize(
    ("script", "answer"),
    [
        ("ABOUT", r'name="inarow", version="\d'),
        ("SWAP2BOARD", "UNKNOWN"),
        ("BEGIN", "ERROR .*START first"),
        ("RESTART", "ERROR .*START first"),
        ("START 20", "ERROR .*3 to 19"),
        ("START x", "ERROR expected a size"),
        ("START 7|TURN 7,0", "ERROR 7,0 is off the board"),
        ("START 7|TURN -1,0", "ERROR -1,0 is off the board"),
        ("START 7|TURN 1", "ERROR expected a cell"),
        ("START 7|TURN 0,0|TURN 0,0", "ERROR 0,0 is taken"),
        ("START 7|TURN 0,0|BEGIN", "ERROR .*empty board"),
        ("START 7|TAKEBACK 0,0", "ERROR there is no stone"),
        ("START 7|BOARD|0,0,3|1,1,1|DONE", "ERROR .*1 or 2"),
        ("START 7|BOARD|0,0,1|0,0,2|DONE", "ERROR 0,0 is taken"),
        ("START 7|BOARD|0,0,1|END", "OK"),
        (f"START 7|BOARD|{FOUR.format(1, 2)}|DONE|TURN 6,6", "ERROR the game is over"),
        ("START 7|INFO timeout_turn soon|BEGIN", "ERROR INFO timeout_turn must be a whole number"),
        *((f"INFO rule {n}|START 7|BEGIN", "ERROR only rule 0") for n in (1, 2, 4, 8)),
        ("INFO rule 1|START 7|TURN 0,0|INFO rule 0|TURN 0,0", r"\d,\d"),
    ],
)
def test_the_last_answer(script, answer):
    assert re.match(answer, talk(script)[-1])


def test_a_named_game_is_the_only_one():
    refusal = "ERROR this engine plays 7x7k5_free, not 6x6"
    assert talk("START 6|START 7", only="7x7k5_free") == [refusal, "OK"]
    with pytest.raises(InputError, match="five in a row with no gravity"):
        talk("", only="connect4")


@pytest.mark.parametrize(
    ("info", "least", "most"),
    [
        ("timeout_turn 1000", 300, 1000),
        ("timeout_turn 0", 1, 1),
        ("time_left 4000", 50, 200),
        ("time_left -7", 1, 1),
        ("timeout_match 4000", 50, 200),
        ("timeout_match 0|INFO time_left 0", 1500, 5000),
        ("max_node 8", 9, 9),
    ],
)
def test_it_keeps_to_the_managers_limits(info, least, most):
    ms = []

    @dataclass
    class Slow:
        rules: Rules
        sims: int

        def choose(self, positions, seeds):
            ms.append(self.sims)
            return BasicPlayer(self.rules).choose(positions, seeds)

    brain = Brain(lambda r: TimedPlayer(Slow(r, 10**6), math.inf), clock=lambda: sum(ms) / 1000)
    assert list(brain.answers(f"START 7|INFO {info}".split("|"))) == ["OK"]
    assert ms.pop() == 1  # the move that compiles
    assert re.fullmatch(r"\d,\d", *brain.answers(["BEGIN"]))
    assert least <= sum(ms) <= most
