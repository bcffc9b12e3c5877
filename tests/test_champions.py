"""The models in champion/ are as strong as the manual says, on positions and games of our own."""

import pytest

import inarow
from inarow.network.model import CARD
from inarow.support.project import bundled


def test_each_champion_has_a_test_here():
    boards = {card.parent.name for card in bundled("champion").glob(f"*/{CARD}")}
    assert boards == {"connect4", "five_in_a_row", "tictactoe"}


@pytest.mark.parametrize(
    ("game", "player", "opponent", "least"),
    [
        ("connect4", "net:sims=0", "minimax:depth=6", 0.7),
        ("five_in_a_row", "net:sims=0", "heuristic", 0.85),
        ("five_in_a_row", "net:sims=50", "heuristic", 0.93),
    ],
)
def test_it_beats_a_rule_player(game, player, opponent, least):
    assert inarow.match(player, opponent, 200, game=game).score > least


def test_tic_tac_toe_is_never_lost():
    for opponent in ("perfect:exact=false", "random"):
        assert inarow.match("net", opponent, 200, game="tictactoe", opening_plies=0).losses == 0
