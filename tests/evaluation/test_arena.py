import numpy as np
import pyspiel
import pytest

from inarow.evaluation.arena import NO_MOVE, Match, match_result
from inarow.game.rules import CONNECT_FOUR
from inarow.players.factory import make_player
from inarow.support.errors import InputError
from inarow.support.tables import join_rows

RULES = CONNECT_FOUR


def play(a, b, games, opening_plies, seed=0, pairs_per_job=1000):
    match = Match(RULES, make_player(RULES, a), make_player(RULES, b), games, opening_plies, seed)
    return join_rows(job.work() for job in match.jobs("match", pairs_per_job))


def test_outcomes_are_a_players_and_agree_with_openspiel():
    pairs, game = play("basic", "basic", 300, 3), pyspiel.load_game("connect_four")
    for moves, outcomes in zip(pairs.moves, pairs.outcomes, strict=True):
        for colour in (0, 1):
            state = game.new_initial_state()
            for move in moves[colour][moves[colour] != NO_MOVE]:
                state.apply_action(move)
            assert state.is_terminal()
            assert state.returns()[colour] == outcomes[colour]
    result = match_result(pairs)
    assert min(result.wins, result.draws, result.losses) > 0
    assert result.wins + result.draws + result.losses == result.games == 300
    assert result.score == pytest.approx((result.wins + result.draws / 2) / 300)
    assert result.as_first.wins == (pairs.outcomes[:, 0] == 1).sum()
    assert result.as_second.losses == (pairs.outcomes[:, 1] == -1).sum()


@pytest.mark.parametrize("plies", [0, 1, 4])
def test_each_opening_is_played_with_both_colours(plies):
    moves = play("fixed", "random", 60, plies).moves
    np.testing.assert_array_equal(moves[:, 0, :plies], moves[:, 1, :plies])
    assert set(moves[:, plies % 2, plies]) == {3}
    assert len(set(moves[:, 1 - plies % 2, plies])) > 3


def test_the_stronger_player_wins_from_either_seat():
    as_a = match_result(play("minimax:depth=3", "random", 100, 2))
    as_b = match_result(play("random", "minimax:depth=3", 100, 2))
    assert as_a.score_interval[0] > 0.8
    assert as_b.score_interval[1] < 0.2
    assert as_b.elo < -300 < 300 < as_a.elo


@pytest.mark.parametrize(("plies", "openings"), [(0, 1), (1, 4)])
def test_repeated_games_are_no_evidence(plies, openings):
    few = match_result(play("fixed", "fixed", 2 * openings, plies))
    many = match_result(play("fixed", "fixed", 200 * openings, plies))
    assert many.distinct_games == few.distinct_games == openings
    assert many.score_interval == pytest.approx(few.score_interval)
    assert many.score_interval[1] - many.score_interval[0] > 0.4


def test_distinct_games_are_evidence():
    result = match_result(play("random", "random", 1000, 0))
    assert result.distinct_games > 990
    assert 0.44 < result.score_interval[0] < 0.5 < result.score_interval[1] < 0.56


def test_the_seed_decides_the_games_however_they_are_cut():
    whole, cut = (play("basic", "random", 40, 2, pairs_per_job=size) for size in (20, 3))
    np.testing.assert_equal(tuple(whole), tuple(cut))
    assert (play("basic", "random", 40, 2, seed=1).moves != whole.moves).any()


@pytest.mark.parametrize("games", [-2, 0, 3, 10**7])
def test_games_must_come_in_pairs(games):
    with pytest.raises(InputError, match="must be even"):
        play("random", "random", games, 0)
