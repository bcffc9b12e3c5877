import pytest

from inarow.data import dataset
from inarow.data.dataset import Tally
from inarow.game.rules import CONNECT_FOUR
from inarow.players.classic import RandomPlayer
from inarow.support.tables import join_rows

RULES = CONNECT_FOUR


def test_counts_outcomes_and_lengths(written_game, drawn_game):
    tally = Tally(RULES)
    tally.add(join_rows([written_game("1212121", 1), written_game("7676767", 1)]))
    tally.add(join_rows([written_game(drawn_game, 0), written_game("4444")]))
    total = tally.summary()
    assert (total.first_wins, total.second_wins, total.draws, total.unfinished) == (2, 0, 1, 1)
    assert (total.games, total.positions, total.mean_length) == (4, 60, 15)
    assert {n: games for n, games in enumerate(total.lengths) if games} == {4: 1, 7: 2, 42: 1}


def test_repeats_and_mirror_images_count_once(written_game):
    tally = Tally(RULES)
    figures = tally.add(join_rows([written_game("123"), written_game("765")]))
    tally.add(written_game("1234"))
    assert figures["games/distinct_positions_share"] == 0.5
    assert tally.summary().distinct_positions == 4


def test_the_estimate_beyond_the_limit_is_close(play, monkeypatch):
    games = play(RandomPlayer(RULES), 2000)
    exact, estimated = Tally(RULES), Tally(RULES)
    exact.add(games)
    monkeypatch.setattr(dataset, "MOST_KEYS", 5000)
    for start in (0, 500, 1000):
        estimated.add(games.take(slice(start, start + 1000)))
    truth = exact.summary().distinct_positions
    assert truth > 4 * 5000
    assert estimated.summary().distinct_positions == pytest.approx(truth, rel=0.05)
