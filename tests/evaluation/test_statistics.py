import numpy as np
import pytest

from inarow.evaluation.statistics import (
    elo_of,
    fit_ratings,
    percentile_interval,
    score_interval,
    student_interval,
    wilson_interval,
)

PAIR_SCORES = np.array([0, 0.25, 0.5, 0.75, 1])


def expected_score(gap):
    return 1 / (1 + 10 ** (-gap / 400))


def test_wilson_interval_matches_known_values():
    assert wilson_interval(0.5, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert wilson_interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)


@pytest.mark.parametrize("share", [0.0, 1.0])
def test_an_interval_holds_its_own_estimate_at_the_ends(share):
    for trials in range(1, 100):
        low, high = wilson_interval(share, trials)
        assert 0 <= low <= share <= high <= 1


@pytest.mark.parametrize("pairs", [30, 200])
@pytest.mark.parametrize(
    "chances",
    [
        [0.5, 0, 0, 0, 0.5],
        [0.2, 0.1, 0.4, 0.1, 0.2],
        [0.05, 0.05, 0.7, 0.05, 0.15],
        [0.01, 0.01, 0.15, 0.03, 0.8],
    ],
    ids=["coin tosses", "even", "mostly split", "lopsided"],
)
def test_score_intervals_cover_about_95_percent(chances, pairs):
    truth = PAIR_SCORES @ chances
    matches = np.random.default_rng(0).choice(PAIR_SCORES, (1500, pairs), p=chances)
    low, high = np.transpose([score_interval(scores, pairs) for scores in matches])
    assert 0.93 <= np.mean((low <= truth) & (truth <= high)) <= 0.985


def test_repeats_do_not_narrow_an_interval():
    scores = np.array([1, 0.5, 0.75, 1, 0])
    assert score_interval(np.tile(scores, 100), 5) == pytest.approx(score_interval(scores, 5))


@pytest.mark.parametrize("score", [0.0, 0.5, 1.0])
def test_equal_scores_still_leave_doubt(score):
    low, high = score_interval(np.full(10, score), 10)
    assert high - low > 0.15


def test_elo_inverts_the_expected_score_and_stays_finite():
    for gap in (-400, 0, 100):
        assert elo_of(expected_score(gap), 1000) == pytest.approx(gap)
    assert elo_of(1, 100) == pytest.approx(-elo_of(0, 100)) == pytest.approx(400 * np.log10(199))


@pytest.mark.parametrize("reach", [1, 4], ids=["neighbours only", "round robin"])
def test_ratings_recover_known_gaps(reach):
    truth, rng = np.array([-150, 0, 200, 450, 800]), np.random.default_rng(0)
    points = np.zeros((5, 5))
    for a in range(5):
        for b in range(a + 1, min(a + reach + 1, 5)):
            points[a, b] = rng.binomial(20_000, expected_score(truth[a] - truth[b]))
            points[b, a] = 20_000 - points[a, b]
    ratings = fit_ratings(points, anchor=1)
    assert ratings[1] == 0
    assert ratings == pytest.approx(truth, abs=15)


def test_players_who_never_lost_have_finite_ratings():
    points = np.diag([100.0] * 3, k=-1)
    gap = 400 * np.log10(100.5 / 0.5)
    assert fit_ratings(points, anchor=0) == pytest.approx(gap * np.arange(4))


def test_intervals_over_seeds_and_samples():
    assert student_interval(np.array([1.0, 2, 3])) == pytest.approx((-0.4841, 4.4841), abs=1e-4)
    assert percentile_interval(np.arange(1001.0)) == pytest.approx((25, 975))
