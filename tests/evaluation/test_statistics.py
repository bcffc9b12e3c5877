import numpy as np
import pytest
from scipy import stats

from inarow.evaluation.statistics import (
    bounded_above,
    elo_interval,
    elo_of,
    fit_ratings,
    interval_text,
    paired_interval,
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


def test_a_clean_sweep_has_no_upper_end():
    low, high = elo_interval(score_interval(np.ones(60), 60))
    least = stats.binomtest(60, 60).proportion_ci(method="wilson").low
    assert (expected_score(low), high) == (pytest.approx(least), None)
    assert interval_text((low, high), "+.0f") == "+477 or more"
    assert interval_text(elo_interval(score_interval(np.zeros(60), 60)), "+.0f") == "-477 or less"


def test_a_rating_is_capped_only_through_a_chain_of_lost_points():
    points = np.diag([100.0] * 3, k=-1)  # each player swept the one before
    points[0, 1] = points[2, 3] = 1
    assert bounded_above(points, 0).tolist() == [True, True, False, False]
    assert bounded_above(points.T, 0).all()


def test_a_paired_interval_is_scipys_where_only_the_positions_or_only_the_seeds_vary():
    a, b = (np.random.default_rng(0).random((2, 3000)) < [[0.1], [0.2]]).astype(float)
    expected = stats.ttest_rel(a, b).confidence_interval()
    for seeds in (1, 3):
        assert paired_interval(np.tile(a - b, (seeds, 1))) == pytest.approx(expected, abs=5e-5)
    by_seed = np.array([0.01, 0.03, 0.08])
    expected = stats.ttest_1samp(by_seed, 0).confidence_interval()
    assert paired_interval(np.tile(by_seed, (3000, 1)).T) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(
    ("seeds", "size", "seed_spread"),
    [(1, 60, 0), (1, 1000, 0), (3, 1000, 0), (3, 1000, 0.3), (10, 500, 0.15), (10, 500, 0)],
)
def test_paired_intervals_cover_the_true_difference(seeds, size, seed_spread):
    """Each method has hard positions of its own, and each seed its own luck."""
    rng, rates, covered = np.random.default_rng(0), np.array([0.08, 0.05]), 0
    for _ in range(1000):
        hard = rng.random((2, 1, size)) < 2 * rates[:, None, None]
        luck = rng.uniform(1 - 2 * seed_spread, 1 + 2 * seed_spread, (2, seeds, 1))
        wrong = (rng.random((2, seeds, size)) < hard * luck / 2).astype(float)
        low, high = paired_interval(wrong[0] - wrong[1])
        covered += low <= rates[0] - rates[1] <= high
    assert 935 <= covered <= 995


def test_methods_that_never_differ_on_few_positions_still_may():
    assert paired_interval(np.zeros((2, 1000)), independent=10)[1] > 0.2


def test_intervals_over_seeds_and_samples():
    assert student_interval(np.array([1.0, 2, 3])) == pytest.approx((-0.4841, 4.4841), abs=1e-4)
    assert percentile_interval(np.arange(1001.0)) == pytest.approx((25, 975))
