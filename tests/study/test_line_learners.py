import pickle

import numpy as np
import pytest
from pydantic import ValidationError

from inarow.data.games import Kind, blank_games
from inarow.data.runs import Run
from inarow.game.notation import parse_moves
from inarow.game.positions import legal_moves
from inarow.game.rules import CONNECT_FOUR, rules_of
from inarow.network.model import Model, read_card
from inarow.settings.schema import TrainingSettings
from inarow.study.learners import LEARNERS, LINE_SETS
from inarow.support.errors import InputError
from inarow.training.examples import Examples

FIVE = rules_of("five_in_a_row")


def window(text):
    """The mover is x, and ? is the move."""
    return np.array([".xo".index(mark) for mark in text.replace("?", "")])


def fitted(learner, games=None, **changes):
    settings = TrainingSettings(
        learner=learner, layers=[5], steps=400, learning_rate=0.1, **changes
    )
    trained = LEARNERS[learner](FIVE, settings, 1)
    trained.take_in(games)
    trained.fit(1, 1)
    return lambda text: trained.scorer().scores[0, window(text) @ 3 ** np.arange(8)]


@pytest.mark.parametrize(
    ("learner", "text", "inputs"),
    [
        ("line_n1", "..ox?x...", [0, 0, 0, 1, 1, 0, 0, 0]),
        ("line_n2", "..ox?x...", [0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0]),
        ("line_n3", "..ox?x.x.", [3, 5]),
        ("line_n3", ".xxx?xxx.", [5, 8]),
        ("line_n5", "..ox?x..o", [1, 1, 1, 0, 0, 1]),
        ("line_n5", "oxxx?o...", [1, 1, 1, 1, 0, 0]),
    ],
)
def test_what_each_network_sees(learner, text, inputs):
    assert LINE_SETS[learner].encode(window(text)[None]).tolist() == [inputs]


def test_n3_learns_its_set_and_gives_nothing_without_room():
    score = fitted("line_n3")
    found = [score(text) for text in ("xxxx?....", ".xxx?....", "oxxx?.o..")]
    assert found == pytest.approx([1, 0.5, 0.25], abs=0.08)
    assert score("oxxx?o...") == 0


def test_reinforcement_raises_the_winners_lines_and_lowers_the_losers():
    games, moves = blank_games(FIVE, 1), parse_moves(FIVE, "f8 a1 g8 a2 i8 a3 j8 a4 h8")
    games.lengths[0], games.results[0], games.moves[0, :9] = 9, 1, moves
    games.kinds[0, 6:9] = Kind.BEST
    score = fitted("line_n5", games, reinforcement=0.3)
    assert score("....?....") < 0.1
    assert score("...x?....") == pytest.approx(0.35, abs=0.1)  # as j8 was, from 0.05
    assert score("oxxx?....") == pytest.approx(0.4, abs=0.1)  # as a4 was, from 0.7


def test_a_line_network_resumes_and_plays_as_it_was_fitted(
    train, break_off, tiny_settings, random_positions, tmp_path
):
    settings = tiny_settings(
        learner="line_network", generations=3, games=100, steps=5, batch_size=32, optimizer="adam"
    )
    whole, broken = train(tmp_path / "whole", settings).run, Run(tmp_path, "tiny", 1)
    break_off(tmp_path, settings, 2)
    train(tmp_path, settings)
    assert read_card(broken.final_model()) == read_card(whole.final_model())

    learner, positions = LEARNERS["line_network"](CONNECT_FOUR, settings, 2), random_positions(20)
    learner.start_from(whole.final_model())
    inputs, _, _ = learner.as_seen(Examples(positions, np.ones((20, 7)), np.zeros(20)))
    ((logits, values),) = learner.heads([inputs], False)
    stored = Model(whole.final_model(), CONNECT_FOUR).evaluate(positions)
    legal = legal_moves(CONNECT_FOUR, positions)
    np.testing.assert_allclose(stored[0][legal], logits.numpy()[legal], atol=1e-4)
    np.testing.assert_allclose(stored[1], np.tanh(values), atol=1e-4)
    moves = pickle.loads(pickle.dumps(learner.player()))().choose(positions, np.arange(20)).moves
    assert legal[np.arange(20), moves].all()


def test_what_cannot_work_is_refused():
    with pytest.raises(InputError, match="line_n5 needs five in a row"):
        LEARNERS["line_n5"](CONNECT_FOUR, TrainingSettings(learner="line_n5"), 1)
    with pytest.raises(ValidationError, match="take reinforcement"):
        TrainingSettings(reinforcement=0.1)
