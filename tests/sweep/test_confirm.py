import numpy as np

from inarow.sweep.confirm import gain_interval


def confirmed_share(current, best, seed_spread):
    rng, confirmed = np.random.default_rng(0), 0
    for _ in range(200):
        rates = np.array([current, best])[:, None, None] + rng.normal(0, seed_spread, (2, 3, 1))
        wrong = (rng.random((2, 3, 3000)) < rates).astype(float)
        confirmed += gain_interval(wrong[0] - wrong[1])[0] > 0
    return confirmed / 200


def test_lucky_seeds_seldom_confirm_equal_settings_but_a_real_gain_shows():
    assert confirmed_share(0.05, 0.05, seed_spread=0.01) <= 0.05
    assert confirmed_share(0.08, 0.04, seed_spread=0.003) >= 0.9
