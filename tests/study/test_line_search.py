import numpy as np
import pytest

from inarow.game.notation import format_moves, parse_position
from inarow.game.positions import LOST, ONGOING, after, legal_moves, states, to_boards
from inarow.game.rules import rules_of
from inarow.search.windows import DIRECTIONS, all_windows, open_spans, view_of
from inarow.study.lines import UNSEEN, WIDTH, WIN, LineScorer, evaluate_lines, move_scores

FIVE = rules_of("five_in_a_row")
BOARDS = ["five_in_a_row", "connect4"]


def random_scorer(rules, adds_up):
    scores, worths = np.random.default_rng(0).normal(size=(2, 2, len(all_windows(rules.k))))
    return LineScorer(np.float32(scores), np.float32(worths / 200), adds_up)


@pytest.mark.parametrize("game", BOARDS)
def test_windows_show_the_board_from_each_side(game, random_positions):
    rules = rules_of(game)
    positions = random_positions(3, range(20, 30), rules=rules)
    windows = all_windows(rules.k)[view_of(rules, positions).codes]
    steps = [step for step in range(1 - rules.k, rules.k) if step]
    for board, seen in zip(to_boards(rules, positions), windows, strict=True):
        for side, sign in enumerate((1, -1)):
            marks = {cell: int(sign * stone) % 3 for cell, stone in np.ndenumerate(board)}
            assert seen[side].tolist() == [
                [[marks.get((y + i * down, x + i * right), 2) for i in steps] for y, x in marks]
                for down, right in DIRECTIONS
            ]


def plain_minimax(rules, scorer, position, depth, ply=0):
    """With no pruning and nothing incremental."""

    def children(parent):
        moves = np.flatnonzero(legal_moves(rules, parent))
        return moves, after(rules, np.repeat(parent, len(moves), axis=0), moves)

    if states(rules, position) != ONGOING:
        return 0
    moves, ours = children(position)
    if (states(rules, ours) == LOST).any():
        return WIN - (ply + 1)
    blocks = states(rules, children(position[:, ::-1].copy())[1]) == LOST
    (logits,), (value,) = evaluate_lines(rules, scorer, position)
    if blocks.any():
        tried = ours[blocks][:1]
    elif depth:
        tried, depth = ours[np.argsort(-logits[moves], kind="stable")[:WIDTH]], depth - 1
    else:
        return np.arctanh(value)
    return max(-plain_minimax(rules, scorer, child[None], depth, ply + 1) for child in tried)


@pytest.mark.parametrize("adds_up", [True, False])
@pytest.mark.parametrize("game", BOARDS)
def test_more_sims_give_plain_minimax_at_each_depth_in_turn(game, adds_up, random_positions):
    rules = rules_of(game)
    scorer = random_scorer(rules, adds_up)
    # Before the fifth stone the first move cannot be forced, which would add a ply.
    for position in random_positions(4, range(2, 5), rules=rules)[:, None]:
        found = [np.nanmax(move_scores(rules, scorer, position, n)) for n in range(5, 200, 2)]
        # A score of 0 says that not even one ply was finished.
        expected = [plain_minimax(rules, scorer, position, depth) for depth in (1, 2, 3)]
        assert list(dict.fromkeys(filter(None, found)))[:3] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("moves", "best", "score"),
    [
        ("a1 h8 a2 i8 a3 j8 a4 k8", "a5", WIN - 1),
        ("h8 a1 i8 o1 j8 f8", "k8", WIN - 3),
        ("h8 a1 i8 o1 k9 a15 k10 o15", "k8", WIN - 5),
    ],
)
def test_it_finds_the_fastest_win(moves, best, score):
    points = np.float32([(4.0 ** open_spans(5)).sum(axis=1)] * 2)
    scorer, position = LineScorer(points, 0 * points, True), parse_position(FIVE, moves)[None]
    (scores,) = move_scores(FIVE, scorer, position, 2000)
    assert (format_moves(FIVE, [np.nanargmax(scores)]), np.nanmax(scores)) == (best, score)
    assert (scores > UNSEEN).sum() <= WIDTH


@pytest.mark.parametrize("sims", [1, 500])
def test_any_scorer_blocks_a_four(sims):
    position = parse_position(FIVE, "h8 o1 a9 n2 c14 l4 h12 k5")[None]
    scores = move_scores(FIVE, random_scorer(FIVE, True), position, sims)
    assert format_moves(FIVE, [np.nanargmax(scores)]) == "m3"
