import numpy as np
import pytest

from inarow.game.notation import parse_position
from inarow.game.positions import random_moves, stone_counts, symmetric_keys, to_boards
from inarow.game.rules import CONNECT_FOUR

RULES = CONNECT_FOUR


def move_shares(moves, careful):
    positions = np.tile(parse_position(RULES, moves), (12_000, 1))
    chosen = random_moves(RULES, positions, np.arange(len(positions)), careful)
    return np.bincount(chosen, minlength=7) / len(chosen)


def test_random_moves_are_uniform_over_open_columns():
    shares = move_shares("444444", careful=False)
    assert shares[3] == 0
    assert np.delete(shares, 3) == pytest.approx(1 / 6, abs=0.015)


def test_a_careful_move_blocks():
    assert move_shares("12121", careful=True)[0] == 1


def test_a_careful_move_is_any_move_when_all_lose():
    assert move_shares("33445", careful=True) == pytest.approx(1 / 7, abs=0.015)


def test_only_mirror_images_share_a_symmetric_key(random_positions, mirrored):
    positions = random_positions(3000)
    images = mirrored(positions)
    keys = symmetric_keys(RULES, positions)
    np.testing.assert_array_equal(keys, symmetric_keys(RULES, images))
    classes = {tuple(min(pair)) for pair in zip(positions.tolist(), images.tolist(), strict=True)}
    assert len(set(keys)) == len(classes)


def test_boards_have_the_top_row_first_and_the_mover_positive():
    position = parse_position(RULES, "117")[None]
    expected = np.zeros((1, 6, 7))
    expected[0, 5, 0], expected[0, 4, 0], expected[0, 5, 6] = -1, 1, -1
    np.testing.assert_array_equal(to_boards(RULES, position), expected)
    assert stone_counts(position) == [3]
