import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from inarow.data.dataset import Tally, part_file, read_dataset, read_games, write_games
from inarow.data.games import UNFINISHED
from inarow.data.runs import SUMMARY
from inarow.game.rules import CONNECT_FOUR
from inarow.players.classic import BasicPlayer, MinimaxPlayer
from inarow.support.errors import InputError
from inarow.support.tables import join_rows

RULES = CONNECT_FOUR


@pytest.fixture(scope="module")
def games(play, written_game, drawn_game):
    exploration = {"opening_plies": 8, "sampled_moves": 0.3, "stop_chance": 0.3}
    games = play(MinimaxPlayer(RULES, 2), 299, opponent=BasicPlayer(RULES), **exploration)
    games = join_rows([games, written_game(drawn_game, 0)])
    assert set(games.results) == {-1, 0, 1, UNFINISHED}
    return games


@pytest.fixture
def dataset(games, tmp_path):
    for number in reversed(range(12)):
        part = games.take(slice(25 * number, 25 * (number + 1)))
        write_games(RULES, part, part_file(tmp_path / "games", number))
    return tmp_path / "games"


def test_games_come_back_whole_and_in_order(games, dataset):
    for field, expected in zip(join_rows(read_dataset(RULES, dataset)), games, strict=True):
        np.testing.assert_array_equal(field, expected, strict=True)


def test_pandas_opens_the_folder(games, dataset):
    frame = pd.read_parquet(dataset)
    assert frame["result"].fillna(UNFINISHED).tolist() == games.results.tolist()
    assert frame["result"].isna().sum() == (games.results == UNFINISHED).sum()
    assert frame["moves"].map(len).tolist() == games.lengths.tolist()
    np.testing.assert_array_equal(np.concatenate(frame["moves"]), games.moves[games.played()])


def test_a_bad_game_is_not_written(written_game, tmp_path):
    with pytest.raises(InputError, match="wrong result"):
        write_games(RULES, written_game("1212121", -1), part_file(tmp_path, 0))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("share", [0, 0.5, 0.999])
def test_a_truncated_part_is_named(share, dataset):
    file = part_file(dataset, 3)
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    with pytest.raises(InputError, match=file.name):
        list(read_dataset(RULES, dataset))


def test_a_flipped_bit_is_named_or_changes_no_game(games, dataset):
    file = part_file(dataset, 0)
    content, caught = file.read_bytes(), 0
    places = range(0, len(content), len(content) // 200)
    for place in places:
        file.write_bytes(content[:place] + bytes([content[place] ^ 4]) + content[place + 1 :])
        try:
            np.testing.assert_equal(tuple(read_games(RULES, file)), tuple(games.take(slice(25))))
        except InputError as error:
            assert file.name in str(error)
            caught += 1
    assert caught > len(places) / 2


def relabelled(table):
    return table.set_column(0, "result", pa.array(np.zeros(len(table), np.int8)))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (relabelled, "wrong result"),
        (lambda table: table.replace_schema_metadata({"game": "gomoku"}), "connect4 games"),
        (lambda table: table.drop_columns("values"), "values"),
    ],
    ids=["relabelled", "another game", "a column dropped"],
)
def test_an_edited_part_is_named(edit, message, dataset):
    file = part_file(dataset, 0)
    pq.write_table(edit(pq.read_table(file)), file)
    with pytest.raises(InputError, match=f"{file.name}.*{message}"):
        read_games(RULES, file)


def test_a_lost_part_is_named(games, dataset):
    tally = Tally(RULES)
    tally.add(games)
    (dataset / SUMMARY).write_text(tally.summary().model_dump_json())
    assert len(list(read_dataset(RULES, dataset))) == 12
    part_file(dataset, 11).unlink()
    with pytest.raises(InputError, match="truncated or altered: 275 of 300 games"):
        read_dataset(RULES, dataset)
