import numpy as np

from inarow.game.notation import parse_position
from inarow.game.rules import CONNECT_FOUR
from inarow.network.features import decode, encode, feature_count

RULES = CONNECT_FOUR


def test_features_follow_the_documented_layout():
    (features,), (is_mirrored,) = encode(RULES, parse_position(RULES, "12121")[None])
    assert not is_mirrored
    assert len(features) == feature_count(RULES)
    sizes = [1, 7, 7, 42, 42, 42, 69, 69, 42, 42, 69]
    parts = [np.flatnonzero(part).tolist() for part in np.split(features, np.cumsum(sizes))]
    second, wins, safe, playable, stones, completing, one, two, *second_players = parts
    assert (second, wins, safe) == ([0], [], [0])
    assert playable == [14, 22, 37, 38, 39, 40, 41]
    assert (stones, completing) == ([21, 28, 35], [14])
    # Three lines up the column, one along the third row, and two open rising diagonals.
    assert (len(one), len(two)) == (3 + 1 + 2, 2)
    assert second_players[:2] == [[29, 36], []]


def test_nearly_every_position_looks_the_same_as_its_mirror_image(random_positions, mirrored):
    positions = random_positions(2000, range(4, 42))
    seen, image = encode(RULES, positions), encode(RULES, mirrored(positions))
    leaning = seen.mirrored | image.mirrored
    assert leaning.mean() > 0.95
    assert not (seen.mirrored & image.mirrored).any()
    np.testing.assert_array_equal(seen.features[leaning], image.features[leaning])


def test_outputs_are_read_for_the_mover_and_the_real_board():
    positions = np.array([parse_position(RULES, moves) for moves in ("11", "77", "1", "7")])
    outputs = np.tile(np.append(np.arange(14), 0.5).astype(np.float32), (4, 1))
    logits, values = decode(RULES, *encode(RULES, positions), outputs)
    first, second = np.arange(7), np.arange(7, 14)
    np.testing.assert_array_equal(logits, [first, first[::-1], second, second[::-1]])
    np.testing.assert_allclose(values, np.tanh([0.5, 0.5, -0.5, -0.5]), rtol=1e-6)
