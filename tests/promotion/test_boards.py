import pytest

from inarow.data.runs import Run
from inarow.game.rules import rules_of
from inarow.promotion.evidence import summary
from inarow.promotion.gate import judge
from inarow.settings.schema import PromotionSettings


@pytest.mark.slow
@pytest.mark.parametrize("game", ["tictactoe", "6x5k4", "9x7k4"])
def test_the_default_floors_tell_learning_from_none(tiny_settings, tmp_path, game):
    from inarow.training.loop import train

    rules, run = rules_of(game), Run(tmp_path, "tiny", 1)
    settings = tiny_settings(
        generations=12, games=1000, steps=150, opening_plies=4, layers=[96, 64]
    )
    train(rules, settings, run)
    untrained, trained = (
        judge(rules, model, None, PromotionSettings())
        for model in (run.untrained_model, run.final_model())
    )
    assert not untrained.passed, summary(untrained)
    assert trained.passed, summary(trained)
    assert trained.exam_sha256
