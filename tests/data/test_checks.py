import pytest

from inarow.data.games import UNFINISHED, check_games
from inarow.game.rules import CONNECT_FOUR
from inarow.support.errors import InputError
from inarow.support.tables import join_rows

RULES = CONNECT_FOUR


@pytest.mark.parametrize("label", [1, -1, 0, UNFINISHED])
def test_a_result_must_fit_the_board(label, written_game, drawn_game, game_won_on_the_last_cell):
    truths = {
        "1212121": 1,
        "12121232": -1,
        "44": UNFINISHED,
        drawn_game: 0,
        game_won_on_the_last_cell: -1,
    }
    for moves, truth in truths.items():
        if truth in (label, UNFINISHED):
            check_games(RULES, written_game(moves, label))
        else:
            with pytest.raises(InputError, match="wrong result"):
                check_games(RULES, written_game(moves, label))


@pytest.mark.parametrize(
    ("moves", "result", "message"),
    [("4444444", UNFINISHED, "has an illegal move"), ("12121213", 1, "goes on after its end")],
)
def test_names_the_first_illegal_game(moves, result, message, written_game):
    bad = written_game(moves, result)
    with pytest.raises(InputError, match=f"game 2 {message}"):
        check_games(RULES, join_rows([written_game("44"), bad, bad]))


@pytest.mark.parametrize("move", [-1, 7, 64])
def test_catches_a_move_off_the_board(move, written_game):
    games = written_game("44")
    games.moves[0, 1] = move
    with pytest.raises(InputError, match="has an illegal move"):
        check_games(RULES, games)


def test_catches_a_policy_on_a_full_column(written_game):
    games = written_game("4444441")
    games.policies[0, 6, 3] = 1
    with pytest.raises(InputError, match="policy"):
        check_games(RULES, games)
