import numpy as np
import pytest

from inarow.data.games import UNFINISHED, check_games
from inarow.data.reader import read_own_games
from inarow.game.notation import format_moves
from inarow.game.rules import CONNECT_FOUR, rules_of
from inarow.support.errors import InputError

GAMES = ["4455667", "43435363", "44443"]


def read(tmp_path, text, rules=CONNECT_FOUR):
    file = tmp_path / "mes parties é.csv"
    file.write_bytes(text.encode())
    (games,) = read_own_games(rules, file)
    check_games(rules, games)
    return games


def written(games, rules=CONNECT_FOUR):
    return [format_moves(rules, m[:n]) for m, n in zip(games.moves, games.lengths, strict=True)]


def test_results_and_values_are_how_the_games_ended(tmp_path, drawn_game):
    games = read(tmp_path, "\n".join([*GAMES, drawn_game]))
    assert games.results.tolist() == [1, -1, UNFINISHED, 0]
    assert games.values[:, :2].tolist() == [[100, -100], [-100, 100], [0, 0], [0, 0]]
    np.testing.assert_equal(games.policies.argmax(axis=2), games.moves)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff4455667\r\n\r\n43435363\r\n44443",
        "Club night 2026\nMoves\n4 4 5 5 6 6 7\n4,3,4,3,5,3,6,3\n;;;\n4;4;4;4;3;;\n",
        'Moves,,\n"4455667",,\n# a note\n43435363,,\n44443,,\n',
        'id,moves,winner\n1,4455667,red\n2,"4,3,4,3,5,3,6,3",yellow\n3,44443,\nTotal,444,\n',
        "2026 season;;\n;;\nId; MOVES ;Note\n1;4455667;a, b\n2;4,3,4,3,5,3,6,3;\n;44443\n",
        'note,moves\n"two,\n44 lines",4455667\na 5" board,43435363\n,44443\n',
        "\tmoves\tresult\n\t4455667\t1\n\t43435363\t2\n\t44443\t0\n",
    ],
)
def test_files_as_people_save_them_give_the_same_games(tmp_path, text):
    assert written(read(tmp_path, text)) == GAMES


def test_cells_are_read_in_any_letter_case(tmp_path):
    rules = rules_of("tictactoe")
    games = read(tmp_path, "A1 b1 A2 B2 a3\nb2,a1\n", rules)
    assert written(games, rules) == ["a1 b1 a2 b2 a3", "b2 a1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("44\n3340\n", "line 2: move 4 is '0', but columns count from 1"),
        ("1111111", "line 1: move 7 goes into column 1, which is full"),
        ("44556671", "line 1: move 7 won the game, so no move can follow"),
        ("4453,1", "line 1: is all of '4453,1' moves"),
        ("id,game\n1,4453", "line 2: is all of '1,4453' moves"),
        ("id,moves\n1,4,4,5", "line 2: it has 4 cells, but the header has 2"),
        ("id,moves\n1,", "line 2: it has no moves"),
        ("id,moves\n1,4.45566E+15", "line 2: a spreadsheet has rounded"),
        ('moves,note\n44,"never closed\n45,\n', "line 3: unexpected end of data"),
        ("id,moves\n", "holds no games"),
    ],
)
def test_a_slip_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
