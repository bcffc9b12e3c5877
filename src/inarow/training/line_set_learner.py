"""A published line network in training: it fits a list of scores, which games may then move."""

from typing import Any

import numpy as np

from inarow.data.games import Games, replay
from inarow.game.positions import after, to_boards
from inarow.game.rules import Rules, name_of
from inarow.network.tensorflow import keras, tf
from inarow.search.line_search import LineScorer
from inarow.search.windows import all_windows, open_spans, view_of
from inarow.settings.schema import TrainingSettings
from inarow.support.errors import InputError
from inarow.training.examples import outcomes_of
from inarow.training.fit import DIVERGED
from inarow.training.line_learner import LineLearner, dense_network
from inarow.training.line_sets import LINE_SETS, K


class SetLineLearner(LineLearner):
    def __init__(self, rules: Rules, settings: TrainingSettings, seed: int) -> None:
        if rules.k != K:
            raise InputError(f"{settings.learner} needs five in a row, not {name_of(rules)}")
        self.rules, self.settings = rules, settings
        encode, inputs, labels, needs_room = LINE_SETS[settings.learner]
        self._scored = open_spans(K).any(axis=1) | (not needs_room)
        # Each distinct input has one label, which counts once the set or a game has given it.
        seen = encode(all_windows(K))
        distinct, places = np.unique(np.vstack([seen, inputs]), axis=0, return_inverse=True)
        self._inputs = distinct.astype(np.float32)
        self._input_of, given = np.split(places, [len(seen)])
        self._labels, self._known = np.zeros(len(distinct)), np.zeros(len(distinct), np.bool_)
        self._labels[given], self._known[given] = labels, True

        self.model = dense_network(distinct.shape[1], settings.layers, "sigmoid", 1, seed)
        self._optimizer = keras.optimizers.Adam(settings.learning_rate)
        self._optimizer.build(self.model.trainable_variables)
        self.variables = [*self.model.variables, *self._optimizer.variables]
        specs = tf.TensorSpec(self.model.input.shape), tf.TensorSpec((None,))
        self._step = tf.function(self._descend, autograph=False).get_concrete_function(*specs)

    def scorer(self) -> LineScorer:
        """A move scores what it makes and what it spoils. A value is the sides' difference."""
        scores = self._answers(self._inputs).numpy()[self._input_of] * self._scored
        return LineScorer(np.array([scores, scores]), np.array([scores, -scores]), adds_up=False)

    def take_in(self, games: Games) -> None:
        """The fullest open line of each of a winner's moves goes up, and a loser's down."""
        if not self.settings.reinforcement:
            return
        rules, counted = self.rules, games.after_the_opening()
        positions = replay(rules, games)[:, :-1][counted]
        view, moves = view_of(rules, positions), games.moves[counted].astype(np.int64)
        taken = to_boards(rules, after(rules, positions, moves)).reshape(view.empty.shape) != 0
        rows, cells = np.nonzero(view.empty & taken)
        codes = view.codes[rows, 0, :, cells]
        lines = self._input_of[codes[rows, open_spans(K).max(axis=1)[codes].argmax(axis=1)]]
        np.add.at(self._labels, lines, self.settings.reinforcement * outcomes_of(games)[counted])
        self._labels, self._known[lines] = self._labels.clip(0, 1), True

    def fit(self, generation: int, last: int) -> dict[str, float]:
        """Each step sees the whole set."""
        batch = [
            tf.constant(part[self._known], tf.float32) for part in (self._inputs, self._labels)
        ]
        for _ in range(self.settings.steps):
            loss = self._step(*batch)
        if not np.isfinite(loss):
            raise InputError(DIVERGED)
        return {"train/loss": float(loss), "train/labels": int(self._known.sum())}

    def _answers(self, inputs: Any) -> Any:
        return tf.sigmoid(self.model(inputs))[:, 0]

    def _descend(self, inputs: Any, labels: Any) -> Any:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean((self._answers(inputs) - labels) ** 2)
        weights = self.model.trainable_variables
        self._optimizer.apply(tape.gradient(loss, weights), weights)
        return loss
