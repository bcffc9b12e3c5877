import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from inarow.data import reader
from inarow.data.dataset import read_dataset
from inarow.data.games import UNFINISHED
from inarow.data.inputs import input_files
from inarow.data.reader import import_games, read
from inarow.evaluation.exam import read_exam
from inarow.game.notation import format_moves, parse_position
from inarow.game.positions import ONGOING, after, empty_boards, random_moves, states, to_boards
from inarow.game.rules import CONNECT_FOUR, rules_of
from inarow.support.errors import InputError

INPUTS = Path(__file__).with_name("inputs")
GOMOKU, TICTACTOE = rules_of("gomoku"), rules_of("tictactoe")
GAMES = {"4455667": 1, "43435363": -1, "44443": UNFINISHED}
OPEN = UNFINISHED


@pytest.fixture
def saved(tmp_path):
    """A sample's name, or else the text of a file."""

    def save(text):
        if "\n" not in text and len(text) < 30 and (INPUTS / text).is_file():
            return INPUTS / text
        (file := tmp_path / "mes parties é.csv").write_bytes(text.encode())
        return file

    return save


@pytest.fixture
def games_in(tmp_path):
    def games(name, read_as="", rules=CONNECT_FOUR):
        import_games(rules, name, tmp_path / "dataset", read_as)
        return {
            format_moves(rules, moves[:length]): result
            for part in read_dataset(rules, tmp_path / "dataset")
            for moves, length, result in zip(part.moves, part.lengths, part.results, strict=True)
        }

    return games


def positions_in(name, read_as="", rules=CONNECT_FOUR):
    batches = read(rules, name, "positions", read_as).batches
    return [text for batch in batches for text in batch.texts()]


def test_each_move_is_taught_and_values_are_how_the_games_ended(saved, tmp_path, drawn_game):
    file = saved("\n".join([*GAMES, drawn_game, "445 0-1"]))
    summary = import_games(CONNECT_FOUR, file, tmp_path / "dataset")
    (games,) = read_dataset(CONNECT_FOUR, tmp_path / "dataset")
    assert games.results.tolist() == [1, -1, UNFINISHED, 0, -1]
    assert games.values[:, :2].tolist() == [[100, -100], [-100, 100], [0, 0], [0, 0], [-100, 100]]
    np.testing.assert_equal(games.policies.argmax(axis=2), games.moves)
    assert f"read 5 games from {file}: lines of moves, columns from 1" in str(summary)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff4455667\r\n\r\n43435363\r\n44443",
        "Club night 2026\nMoves\n4 4 5 5 6 6 7\n4,3,4,3,5,3,6,3\n;;;\n4;4;4;4;3;;\n",
        'Moves,,\n"4455667",,\n# a note\n43435363,,\n44443,,\n',
        'id,moves,winner\n1,4455667,red\n2,"4,3,4,3,5,3,6,3",yellow\n3,44443,\nTotal,444,\n',
        "2026 season;;\n;;\nId; MOVES ;Note\n1;4455667;a, b\n2;4,3,4,3,5,3,6,3;\n;44443\n",
        'note,moves\n"two,\n44 lines",4455667\na 5" board,43435363\n,44443\n',
        "\tmoves\tresult\n\t4455667\t1\n\t43435363\t2\n\t44443\t\n",
        "#,moves\n#1,4455667\n#2,43435363\n#3,44443.0\n",
        "Game ID,Moves,Move sequence\n7,7,4-4-5-5-6-6-7\n8,8,4-3-4-3-5-3-6-3\n9,5,4-4-4-4-3\n",
        "game 1: 4455667 # quick\ngame 2: 43435363\nAnn v Bob, 10:30: 44443\n",
        "1. 4455667\n2. 43435363\n3. 44443\n",
        "D D E E F F G\nd1 c1 d2 c2 e1 c3 f1 c4 0-1\nddddc *\n",
        "m1,m2,m3,m4,m5,m6,m7,m8\n4,4,5,5,6,6,7,0\n4,3,4,3,5,3,6,3\n4,4,4,4,3,0,0,0\n",
        "m1,m2,m3,m4,m5,m6,m7,m8\n4,4,5,5,6,6,7,-1\n4,3,4,3,5,3,6,3.0\n4,4,4,4,3,NA,,\n",
        "[4, 4, 5, 5, 6, 6, 7]\n[4 3 4 3 5 3 6 3]\n['4', '4', '4', '4', '3']\n",
        "[[4, 4, 5, 5, 6, 6, 7],\n [4, 3, 4, 3, 5, 3, 6, 3], [4, 4, 4, 4, 3]]",
        "".join(json.dumps({"id": 1, "moves": game}) + "\n" for game in GAMES),
        json.dumps([{"moves": list(map(int, game))} for game in GAMES], indent=2),
        json.dumps({"games": [{"Moves": game, "winner": None} for game in GAMES]}, indent=2),
    ],
)
def test_files_as_people_save_them_give_the_same_games(games_in, saved, text):
    assert games_in(saved(text)) == GAMES


@pytest.mark.parametrize(
    ("text", "read_as", "games"),
    [
        ("resigned.csv", "", {"44553": 1, "434455": -1, "4455667": 1}),
        ("leading_id.csv", "", {"445532": OPEN, "434355": OPEN, "4545": OPEN}),
        ("labelled.txt", "", {"4455667": 1, "4343434": 1, "4545454": 1, "1212121": 1}),
        ("zero_based_games.csv", "", {"4455332": 1, "71716171": -1}),
        ("pylist.csv", "", {"4455667": 1, "434": OPEN}),
        ("letters.txt", "", {"4455667": 1, "4343434": 1}),
        ("numbered.txt", "", {"4455667": 1}),
        ("episode.json", "", {"4455667": 1}),
        ("id,1,2,3,4\n5,4,4,5,5\n3,4,3,,\n", "", {"4455": OPEN, "43": OPEN}),
        (",0,1,2,3\n0,4,4,5,5\n1,3,3,,\n", "", {"4455": OPEN, "33": OPEN}),
        ("final: 445\n2: 4343\n", "", {"445": OPEN, "4343": OPEN}),
        ("# columns are 0-based\n334\n", "", {"445": OPEN}),
        ("moves,score\n445,0-1\n", "", {"445": -1}),
        ("moves,result\n445,1\n434,0\n333,0.5\n", "", {"445": 1, "434": -1, "333": 0}),
        ("3 3 2 2 1 1 0\n", "", {"4433221": 1}),
        ("3340\n", "from-0", {"4451": OPEN}),
        ("334\n", "from-0", {"445": OPEN}),
        ("17\n24\n", "as-is", {"17": OPEN, "24": OPEN}),
        ("1,4,4,5\n2,4,3,4\n", "ids", {"445": OPEN, "434": OPEN}),
        ("4455667,1\n4453,-1\n445,0\n", "", {"4455667": 1, "4453": -1, "445": 0}),
        ("4 4 5 3 2\n", "scored", {"4453": -1}),
        ("a,b,partie\n1,2,445\n", "moves=partie", {"445": OPEN}),
        ("moves,winner\n4455667,Yellow\n445,Red wins\n", "", {"4455667": 1, "445": -1}),
        (
            "moves,winner\n4455667,0\n43435363,1\n445,1\n",
            "",
            {"4455667": 1, "43435363": -1, "445": -1},
        ),
        ("moves,winner\n445,red\n434,draw\n", "results=red/yellow", {"445": 1, "434": 0}),
        ("moves,player1,player2,winner\n445,Ann,Bob,Bob\n", "", {"445": -1}),
        ("moves,result\n4455667,0-1\n", "no-results", {"4455667": 1}),
    ],
)
def test_games(games_in, saved, text, read_as, games):
    assert games_in(saved(text), read_as) == games
    assert games_in(f"{saved(text)}:{read_as}".rstrip(":")) == games


@pytest.mark.parametrize(
    ("text", "game", "games"),
    [
        ("gomoku15.psq", "gomoku", {"h8 a15 i8 a13 j8 a11 k8 a9 l8": 1}),
        ("Piskvorky 15x15, 11:11, 0\n8,7,0\na.zip\nb.zip\n-1\n2,Free\n", "gomoku", {"h9": OPEN}),
        ("gomoku.sgf", "gomoku", {"h8 i9 g8 i7 f8 a15 e8": 1}),
        (
            "(;GM[4]SZ[9]RE[W+T]C[a \\] (;B[aa\\])];B[ee](;W[ea])(;W[ii]))\n(;SZ[9]RE[0];B[ai])",
            "9x9k5_free",
            {"e5 e9": -1, "a1": 0},
        ),
        (
            "A1 b1 A2 B2 a3\nb2,a1\nb2c3\n",
            "tictactoe",
            {"a1 b1 a2 b2 a3": 1, "b2 a1": OPEN, "b2 c3": OPEN},
        ),
        ("4 0 8\n", "tictactoe", {"b2 a3 c1": OPEN}),
        ("11 0 10\n", "12x6k4", {"12 1 11": OPEN}),
    ],
)
def test_games_on_other_boards(games_in, saved, text, game, games):
    assert games_in(saved(text), rules=rules_of(game)) == games


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("move_count.csv", "line 2: this column holds counts"),
        ("excel_15_digits.csv", "line 2: a spreadsheet has zeroed the digits past the 15th"),
        ("moves\n0101\n333333222222111000\n", "line 3: a spreadsheet has zeroed"),
        ("id,moves\n1,4.45566E+15", "line 2: a spreadsheet has rounded"),
        ("kaggle_cells.csv", "line 2: it holds boards, not games"),
        ("uci_cells.data", "line 1: it holds boards, not games"),
        ("gomoku15.psq", "from 15x15k5_free, not connect4"),
        ("gomoku.sgf", "game 1: this is from 15x15k5_free"),
        ("(;GM[1];B[aa])", r"GM\[1\]"),
        ("447\n3304\n", "line 1 has a 7"),
        ("44\n3340\n", "line 2: 0 stands only at the ends.*from-0"),
        ("447\n3340\n", "line 2: move 4 is '0', but columns are 1 to 7"),
        ("448", "line 1: move 3 is '8'"),
        ("1111111", "line 1: move 7 goes into column 1, which is full"),
        ("4455667123", "line 1: move 7 won the game, so no move can follow"),
        ("d1 d1", "move 2 is d1, but the stone falls to row 2"),
        ("1. d1 d2\n2. e1 e2\n", "line 2: .*put each game on one line"),
        ("final 4455667\n4545\n", "line 1: 'final' is no move"),
        ("1,4,4,5\n2,4,3,4\n", "count up, as ids do"),
        ("17,4453\n", "line 1: is all of '17,4453' moves"),
        ("game,ply,column\n1,1,4\n1,2,4\n", "no column of 'game,ply,column' is called `moves`"),
        ("id,moves\n1,444,4,5", "line 2: it has 4 cells, but the table has 2"),
        ("id,moves\n1,", "line 2: it has no moves"),
        ("move1,move2,move3\n4,,4", "line 2: a move is missing"),
        ('moves,note\n44,"never closed\n45,\n', "line 3: unexpected end of data"),
        ("id,moves\n", "holds no games"),
        ("game_id,move\n1,4\n1,5\n", "no column of 'game_id,move'"),
        ("0,1,2,3\n4,4,5,5\n", "no column of '0,1,2,3'"),
        ("moves,note\n44,a\n#N/A,b\n", "line 3: move 1 is '#'"),
        ("game,winner\n1,1\n2,2\n", "line 2: no column of 'game,winner'"),
        ("4455667\nTotal: 1234\n", "line 2: 'total:' is no move"),
        ('{"moves": "445"', "not valid JSON"),
        ("moves,result\n445,1-0\n4455667,0-1\n", "line 3: it states '0-1', but .* first player"),
        ("moves,result\n4455667,draw\n", "it states 'draw'"),
        ("moves,winner\n4455667,2\n", "it states '2'"),
        ("moves,winner\n4455667,0\n", "it states '0'"),
        ("moves,winner\n4455667,red\n43435363,red\n", "it states 'red'"),
        ("moves,winner\n445,red\n", "whose win 'red' is.*results=FIRST/SECOND"),
        ("moves,winner\n4455667,1\n445,0\n", "line 3: .*whose win '0' is"),
    ],
)
def test_a_refusal_names_its_line_and_cause(games_in, saved, text, message):
    with pytest.raises(InputError, match=message):
        games_in(saved(text))


@pytest.mark.parametrize(
    ("text", "report"),
    [
        ("labelled.txt", "Left out: the title 'Club night, round one', the labels before a colon"),
        ("leading_id.csv", "each move, columns from 1 (assumed: there is no 0 and no 7)"),
        ("zero_based_games.csv", "a table, columns from 0. Left out: the column 'game'"),
        ("episode.json", "Kaggle replay, columns from 0"),
        ("moves,x\n447,1\nTotal,1\n", "the column 'x', totals and repeated headers"),
    ],
)
def test_the_report_says_what_was_read_and_left_out(saved, text, report):
    assert report in read(CONNECT_FOUR, saved(text), "games").report


def test_a_kaggle_agent_that_fails_loses_without_its_last_move(games_in, saved):
    episode = json.loads((INPUTS / "episode.json").read_text())
    episode["steps"], episode["rewards"] = episode["steps"][:5], [0, None]
    episode["steps"][-1][1] |= {"action": 9, "status": "INVALID"}
    assert games_in(saved(json.dumps(episode, indent=1))) == {"445": 1}


def test_a_dataset_that_pandas_wrote_as_csv_reads_back(games_in, saved, tmp_path, drawn_game):
    games = games_in(saved("\n".join([*GAMES, drawn_game, "445 0-1"])))
    table = pd.read_parquet(tmp_path / "dataset")
    assert games_in(saved(table.to_csv())) == games


def test_a_folder_is_read_and_hashed_file_by_file(games_in, tmp_path):
    (folder := tmp_path / "club/2026").mkdir(parents=True)
    files = {"a.txt": "303", "b.csv": "334", "README.md": "Our games", ".DS_Store": "\0"}
    for name, text in files.items():
        (folder / name).write_text(text)
    assert games_in(folder.parent) == {"414": OPEN, "445": OPEN}
    assert read(CONNECT_FOUR, folder, "games").report.endswith("Left out: the file README.md")
    before = input_files(f"{folder}:from-0")
    (folder / "c.txt").write_text("447")
    assert set(input_files(str(folder))) == {*before, folder / "c.txt"}
    with pytest.raises(InputError, match=r"b\.csv: do its moves count from 0 or 1"):
        games_in(folder)


def test_batches_and_limits(games_in, saved, monkeypatch):
    monkeypatch.setattr(reader, "BATCH", 2)
    assert games_in(saved("334\n335\n336\n303 1-0")) == {
        "445": OPEN,
        "446": OPEN,
        "447": OPEN,
        "414": 1,
    }
    with pytest.raises(InputError, match="cannot read as 'from-2'"):
        games_in(saved("445"), "from-2")
    monkeypatch.setattr(reader, "MOST_BYTES", 3)
    with pytest.raises(InputError, match="larger than the limit"):
        games_in(saved("4453"))


def test_scores_show_where_columns_start():
    file, right = INPUTS / "zero_based_no_zero.txt", ["3236653322", "5573242745", "7453722665"]
    assert positions_in(file) == read_exam(CONNECT_FOUR, file).moves.tolist() == right
    with pytest.raises(InputError, match="line 1: it states '3', but the moves give a score of"):
        positions_in(file, "from-1")


def test_an_exam_checks_the_outcome_of_every_score(saved):
    with pytest.raises(InputError, match="line 31: it states '-18', but the moves give a win"):
        read_exam(CONNECT_FOUR, saved("121212 18\n" * 30 + "121212 -18\n"))


def test_ucis_boards():
    (moves,) = positions_in(INPUTS / "uci_cells.data")
    assert (parse_position(CONNECT_FOUR, moves) == parse_position(CONNECT_FOUR, "44453326")).all()
    for name, rules in (("tictactoe_cells.data", TICTACTOE), ("kaggle_cells.csv", CONNECT_FOUR)):
        with pytest.raises(InputError, match="this board is finished"):
            positions_in(INPUTS / name, rules=rules)


@pytest.mark.parametrize(
    ("rules", "arrange", "marks", "gap"),
    [
        (CONNECT_FOUR, lambda board: board, ["0", "1", "2"], ","),
        (CONNECT_FOUR, lambda board: board[::-1], ["0.0", "1.0", "-1.0"], ";"),
        (CONNECT_FOUR, lambda board: board[::-1].T, "bxo", ","),
        (CONNECT_FOUR, lambda board: board.T, ".XO", ""),
        (TICTACTOE, lambda board: board, "bxo", ","),
    ],
)
def test_boards_in_any_order_give_moves_that_lead_to_them(saved, rules, arrange, marks, gap):
    rng, positions, lines, seen = np.random.default_rng(0), empty_boards(20, rules), [], []
    for ply in range(1, rules.cells):
        moves = random_moves(rules, positions, rng.integers(2**62, size=len(positions)), True)
        positions = after(rules, positions, moves)
        positions = positions[states(rules, positions) == ONGOING]
        seen += positions.tolist()
        for board in to_boards(rules, positions).astype(int) * (-1) ** ply:
            lines.append(gap.join(marks[cell] for cell in arrange(board).ravel()))
    texts = positions_in(saved("\n".join(lines)), rules=rules)
    assert [parse_position(rules, text).tolist() for text in texts] == seen


def test_the_header_of_a_table_of_boards_gives_the_order_of_its_cells(saved):
    table = pd.read_csv(INPUTS / "kaggle_cells.csv").assign(pos_42=0.0)
    assert positions_in(saved(table.iloc[:, ::-1].to_csv())) == positions_in(saved(table.to_csv()))


def test_a_board_that_fits_two_orders_needs_a_word(saved):
    file = saved(",".join("x" if cell == 36 else "b" for cell in range(42)))
    with pytest.raises(InputError, match="board=rows-down or board=columns-up"):
        positions_in(file)
    assert positions_in(file, "board=rows-down") == ["2"]
    assert positions_in(file, "board=columns-up") == ["7"]
