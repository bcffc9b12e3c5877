"""The clocks here count work, so nothing depends on the machine's speed."""

from dataclasses import dataclass, field

import numpy as np
import pytest

from inarow.game.notation import position_after
from inarow.game.rules import CONNECT_FOUR
from inarow.players.classic import MctsPlayer, MinimaxPlayer
from inarow.players.factory import make_player
from inarow.players.net import SearchPlayer
from inarow.players.timed import TimedPlayer, sims_of
from inarow.search.puct import SearchSettings

RULES = CONNECT_FOUR
POSITIONS, SEEDS = np.array([position_after(RULES, [3, n]) for n in (2, 3)]), np.arange(2)


@dataclass
class Work:
    ms: list = field(default_factory=list)

    def __call__(self):
        return sum(self.ms) / 1000


@pytest.mark.parametrize("ms", [20, 300, 5000])
def test_mcts_answers_with_its_longest_search_in_time(ms):
    work = Work()

    class Counted(MctsPlayer):
        def choose(self, positions, seeds):
            work.ms.append(self.sims)
            return super().choose(positions, seeds)

    choices = TimedPlayer(Counted(RULES, 10**6), ms, work).choose(POSITIONS[:1], SEEDS[:1])
    assert ms / 4 < work.ms[-1] < sum(work.ms) < ms
    plain = MctsPlayer(RULES, work.ms[-1]).choose(POSITIONS[:1], SEEDS[:1])
    np.testing.assert_equal(tuple(choices), tuple(plain))


@pytest.mark.parametrize(("ms", "depth"), [(-5, 1), (100, 2), (3000, 4), (10**6, 5)])
def test_minimax_deepens_while_the_next_depth_fits(ms, depth):
    work = Work()

    class Counted(MinimaxPlayer):
        def choose(self, positions, seeds):
            work.ms.append(5**self.depth)
            return super().choose(positions, seeds)

    choices = TimedPlayer(Counted(RULES, 5), ms, work).choose(POSITIONS, SEEDS)
    assert work.ms == 2 * [5**n for n in range(1, depth + 1)]
    plain = MinimaxPlayer(RULES, depth).choose(POSITIONS, SEEDS)
    np.testing.assert_equal(tuple(choices), tuple(plain))


def test_a_network_that_slows_down_is_cut_off():
    work = Work()

    def evaluate(positions):
        work.ms.append(1 if len(work.ms) < 100 else 10)
        return np.zeros((len(positions), 7), np.float32), np.zeros(len(positions), np.float32)

    player = SearchPlayer(RULES, evaluate, SearchSettings(10**5))
    choices = TimedPlayer(player, 1000, work).choose(POSITIONS[:1], SEEDS[:1])
    assert 1000 <= sum(work.ms) <= 1010
    plain = SearchPlayer(RULES, evaluate, SearchSettings(64)).choose(POSITIONS[:1], SEEDS[:1])
    np.testing.assert_equal(tuple(choices), tuple(plain))


def test_time_is_the_only_limit_unless_the_name_gives_another():
    assert make_player(RULES, "minimax:ms=5") == TimedPlayer(MinimaxPlayer(RULES, 18), 5)
    assert make_player(RULES, "mcts:ms=5,sims=9") == TimedPlayer(MctsPlayer(RULES, 9), 5)
    assert sims_of(make_player(RULES, "net:ms=5").player) == 1_000_000
    assert make_player(RULES, "mcts") == MctsPlayer(RULES, 1000)
