"""`pytest -s tests/promotion/test_sequential.py` prints the error rates in docs/promotion.md."""

import numpy as np
import pytest

from inarow.promotion.sequential import sequential_test
from inarow.settings.schema import PromotionSettings

DEFAULTS = PromotionSettings()
MATCHES = 2000


def simulated_pairs(rng, elo, draws, settled):
    """In a settled pair the opening decides both games, so each model wins one."""
    pairs = DEFAULTS.most_games // 2
    edge = (1 / (1 + 10 ** (-elo / 400)) - 0.5) / (1 - settled)
    win, luck = 0.5 + edge - draws / 2, rng.random((2, pairs))
    scores = ((luck < win) + 0.5 * ((win <= luck) & (luck < win + draws))).mean(axis=0)
    return np.where(rng.random(pairs) < settled, 0.5, scores)


@pytest.mark.parametrize(("draws", "settled"), [(0, 0), (0.1, 0.5), (0.4, 0), (0.8, 0)])
def test_equal_models_seldom_pass_and_thirty_elo_mostly_does(draws, settled):
    rng, rates = np.random.default_rng(0), {}
    for elo in (0, 15, 30):
        matches = (simulated_pairs(rng, elo, draws, settled) for _ in range(MATCHES))
        findings, pairs = zip(*(sequential_test(m, DEFAULTS.elo) for m in matches), strict=True)
        rates[elo] = findings.count("stronger") / MATCHES
        print(f"{draws=} {settled=} {elo=}: {rates[elo]:.1%} pass, {2 * np.mean(pairs):.0f} games")
    assert rates[0] <= 0.05
    assert rates[30] >= 0.9


def test_clear_cases_end_early_and_open_ones_do_not_end():
    assert sequential_test(np.ones(50), 30)[0] == "stronger"
    assert sequential_test(np.zeros(100), 30)[0] == "not stronger"
    assert sequential_test(np.full(100, 0.5), 30)[0] == "not stronger"
    assert sequential_test(np.ones(3), 30) == ("undecided", 3)


def test_pairs_after_the_decision_do_not_count():
    assert sequential_test(np.repeat([0.0, 1.0], [50, 1000]), 30)[0] == "not stronger"
