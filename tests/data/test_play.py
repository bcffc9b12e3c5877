import numpy as np
import pyspiel
import pytest

from inarow.data.games import UNFINISHED, Kind, blank_games, check_games, replay
from inarow.data.play import GAMES_PER_SHARD, shard_sizes
from inarow.game.rules import CONNECT_FOUR, rules_of
from inarow.players.classic import BasicPlayer, FixedPlayer, MinimaxPlayer, RandomPlayer

RULES = CONNECT_FOUR


class Stubborn:
    """Always chooses the same move in a position, though its policy is uniform."""

    def choose(self, positions, seeds):
        policy = RandomPlayer(RULES).choose(positions, seeds).policy
        return FixedPlayer(RULES).choose(positions, seeds)._replace(policy=policy)


def test_results_agree_with_openspiel_and_draws_are_draws(play):
    games = play(BasicPlayer(RULES), 600, opening_plies=6, random_moves=0.05)
    game = pyspiel.load_game("connect_four")
    for moves, length, result in zip(games.moves, games.lengths, games.results, strict=True):
        state = game.new_initial_state()
        for move in moves[:length]:
            state.apply_action(move)
        assert state.is_terminal()
        assert state.returns()[0] == result
    assert set(games.results) == {-1, 0, 1}
    assert set(games.results[games.lengths == 42]) == {-1, 0}


@pytest.mark.parametrize(
    ("exploration", "least", "most"),
    [
        ({}, 1, 1),
        ({"opening_plies": 12}, 220, 300),
        ({"random_moves": 0.3}, 250, 300),
        ({"sampled_moves": 0.3}, 250, 300),
    ],
)
def test_each_kind_of_exploration_keeps_games_varied(exploration, least, most, play):
    games = play(Stubborn(), 300, **exploration)
    check_games(RULES, games)
    assert least <= len(np.unique(games.moves, axis=0)) <= most


def test_turns_record_the_players_answer_whatever_was_played(play):
    games = play(Stubborn(), 100, opening_plies=6, sampled_moves=0.3)
    ours = np.isin(games.kinds, [Kind.BEST, Kind.EXPLORED])
    choices = Stubborn().choose(replay(RULES, games)[:, :-1][ours], np.arange(ours.sum()))
    np.testing.assert_array_equal(
        games.kinds[ours] == Kind.BEST, games.moves[ours] == choices.moves
    )
    np.testing.assert_allclose(games.policies[ours] / 255, choices.policy, atol=0.002)
    assert not games.policies[~ours].any()
    assert set((games.played() & ~ours).sum(axis=1)) == set(range(7))


def test_the_opponent_takes_each_colour_in_turn_and_is_not_imitated(play):
    games = play(MinimaxPlayer(RULES, 4), 40, opponent=RandomPlayer(RULES))
    theirs = games.played() & ((np.arange(40)[:, None] + np.arange(42)) % 2 == 1)
    np.testing.assert_array_equal(games.kinds == Kind.OPPONENT, theirs)
    assert not games.policies[theirs].any()
    assert games.results[0::2].mean() > 0.8
    assert games.results[1::2].mean() < -0.8


def test_games_stop_early_only_on_a_clear_value(play):
    games = play(MinimaxPlayer(RULES, 3), 200, opening_plies=8, stop_chance=0.5, clear_value=0.9)
    check_games(RULES, games)
    stopped = np.flatnonzero(games.results == UNFINISHED)
    assert 20 < len(stopped) < 200
    assert (np.abs(games.values[stopped, games.lengths[stopped] - 1]) >= 90).all()


def test_long_games_are_left_unfinished(play):
    whole, cut = (play(MinimaxPlayer(RULES, 3), 100, most_plies=most) for most in (None, 40))
    check_games(RULES, cut)
    assert (whole.lengths > 40).any() and (cut.lengths == whole.lengths.clip(max=40)).all()
    assert ((cut.results == UNFINISHED) == (whole.lengths > 40)).all()


def test_the_seed_decides_the_games(play):
    first, again, other = (play(BasicPlayer(RULES), 20, seed=seed) for seed in (1, 1, 2))
    np.testing.assert_equal(tuple(first), tuple(again))
    assert (first.moves != other.moves).any(axis=1).all()


@pytest.mark.parametrize("games", [1, 100, GAMES_PER_SHARD, GAMES_PER_SHARD + 1, 100_003])
def test_shards_are_even_and_add_up(games):
    sizes = shard_sizes(games, RULES)
    assert sum(sizes) == games
    assert max(sizes) <= min(GAMES_PER_SHARD, min(sizes) + 1)


def test_a_large_board_has_small_shards():
    rules = rules_of("five_in_a_row")
    sizes = shard_sizes(5000, rules)
    assert sum(sizes) == 5000
    assert blank_games(rules, max(sizes)).policies.nbytes < 10_000_000
