import itertools
import random

import numpy as np
import pyspiel
import pytest

from inarow.game.bitboards import has_line, mirror, position_key, safe_moves, winning_moves
from inarow.game.notation import parse_moves, parse_position
from inarow.game.positions import (
    DRAWN,
    LOST,
    ONGOING,
    after,
    empty_boards,
    legal_moves,
    states,
    to_boards,
)
from inarow.game.rules import CONNECT_FOUR, board_rules, line_cells, name_of, rules_of
from inarow.support.errors import InputError

RULES = CONNECT_FOUR
CELLS = [1 << (7 * column + row) for column in range(7) for row in range(6)]
LINES = [
    sum(1 << (7 * (column + i * right) + row + i * up) for i in range(4))
    for right, up in ((1, 0), (0, 1), (1, 1), (1, -1))
    for column in range(7 - 3 * right)
    for row in range(6)
    if 0 <= row + 3 * up < 6
]


def holds_a_line(stones):
    return any(stones & line == line for line in LINES)


def open_cells(taken):
    columns = (CELLS[start : start + 6] for start in range(0, 42, 6))
    return [free[0] for column in columns if (free := [c for c in column if not c & taken])]


def test_agrees_with_openspiel_over_random_games():
    game, rng = pyspiel.load_game("connect_four"), random.Random(0)
    theirs = [game.new_initial_state() for _ in range(3000)]
    ours, results = empty_boards(len(theirs), RULES), set()
    for ply in range(42):
        assert legal_moves(RULES, ours).tolist() == [s.legal_actions_mask() for s in theirs]
        moves = [rng.choice(state.legal_actions()) for state in theirs]
        for state, move in zip(theirs, moves, strict=True):
            state.apply_action(move)
        ours = after(RULES, ours, np.array(moves))

        ongoing = states(RULES, ours) == ONGOING
        assert ongoing.tolist() == [not state.is_terminal() for state in theirs]
        first_players = (states(RULES, ours) == LOST) * (-1) ** ply
        assert first_players.tolist() == [state.returns()[0] for state in theirs]
        for row in np.flatnonzero(~ongoing):
            drawing = [[".xo"[int(cell)] for cell in cells] for cells in board(ours[row], ply + 1)]
            assert drawing == [list(line) for line in str(theirs[row]).split()]
            results.add(first_players[row])
        ours, theirs = ours[ongoing], list(itertools.compress(theirs, ongoing))
    assert not theirs
    assert results == {-1, 0, 1}


def board(position, stones):
    """1 for the first player, -1 for the second."""
    return to_boards(RULES, position[None])[0] * (-1) ** stones


def test_the_table_holds_the_69_lines():
    assert len(set(LINES)) == 69
    assert sorted(line_cells(RULES)) == sorted(LINES)


def test_four_stones_win_only_on_one_of_the_69_lines():
    fours = map(sum, itertools.combinations(CELLS, 4))
    assert {stones for stones in fours if has_line(RULES, stones)} == set(LINES)


def test_lines_on_another_board():
    rules = board_rules(rows=4, columns=5, k=3)
    cells = [1 << (5 * column + row) for column in range(5) for row in range(4)]
    winners = {s for s in map(sum, itertools.combinations(cells, 3)) if has_line(rules, s)}
    assert winners == set(line_cells(rules))
    assert len(winners) == 12 + 10 + 6 + 6


def test_a_full_board_is_a_draw_unless_the_last_stone_wins(drawn_game, game_won_on_the_last_cell):
    for game, expected in ((drawn_game, DRAWN), (game_won_on_the_last_cell, LOST)):
        before, last = parse_position(RULES, game[:41]), parse_moves(RULES, game[41])
        assert states(RULES, after(RULES, before[None], np.array(last))) == [expected]


def test_safe_and_winning_moves_agree_with_brute_force(random_positions):
    kinds_seen = set()
    for own, other in random_positions(600).tolist():
        cells = open_cells(own | other)
        safe = [
            cell
            for cell in cells
            if not any(holds_a_line(other | reply) for reply in open_cells(own | other | cell))
        ]
        assert safe_moves(RULES, own, other) == sum(safe)
        assert winning_moves(RULES, own, other) == sum(c for c in cells if holds_a_line(own | c))
        kinds_seen.add("none" if not safe else "all" if safe == cells else "some")
    assert kinds_seen == {"none", "some", "all"}


def test_mirror_gives_the_position_of_the_mirrored_moves():
    position, expected = parse_position(RULES, "1123477"), parse_position(RULES, "7765411")
    assert [mirror(RULES, cells) for cells in position] == expected.tolist()


def test_different_positions_have_different_keys(random_positions):
    positions = np.unique(random_positions(5000), axis=0).tolist()
    assert len({position_key(RULES, *position) for position in positions}) == len(positions)


def test_games_are_found_by_name():
    assert rules_of("Connect4") == rules_of(name_of(RULES)) == RULES
    for spelling, name in {
        "Connect Four": "connect4",
        "3x3k3-free": "tictactoe",
        "five-in-a-row": "five_in_a_row",
        "9X7": "9x7k4",
        "9x9 k5 free": "9x9k5_free",
    }.items():
        assert name_of(rules_of(spelling)) == name
    assert rules_of("9x7k4")[:3] == (7, 9, 4)
    with pytest.raises(InputError, match=r"'chess'.*connect4"):
        rules_of("chess")
