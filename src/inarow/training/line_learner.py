"""A line network in training. It scores windows, and plays from a table of all its answers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.data.games import Games
from inarow.game.positions import Floats
from inarow.game.rules import Rules
from inarow.network.architecture import HEAD
from inarow.network.export import assign_values, load_weights, values_of
from inarow.network.line_table import pack_lines
from inarow.network.model import TABLE, WEIGHTS, Card, write_card
from inarow.network.tensorflow import keras, tf
from inarow.players.lines import LinePlayer
from inarow.players.net import PolicyPlayer
from inarow.search.line_search import LineScorer, evaluate_lines
from inarow.search.windows import DIRECTIONS, check_windows, open_spans, view_of
from inarow.settings.schema import TrainingSettings
from inarow.training.examples import Examples, examples_for, replay_for
from inarow.training.fit import Fitter
from inarow.training.sources import MakePlayer

ILLEGAL = -1e4  # a logit
LEANING = 0.25  # added to a window's score for each stone of each of its open lines
WORTH_SCALE = 0.02  # a value sums hundreds of windows


class LineLearner(ABC):
    """What all line networks share."""

    rules: Rules
    settings: TrainingSettings
    model: keras.Model
    variables: list[keras.Variable]  # the model's and the optimiser's

    @abstractmethod
    def scorer(self) -> LineScorer: ...

    def player(self) -> MakePlayer:
        if self.settings.sims:
            return partial(LinePlayer, self.rules, self.scorer(), self.settings.sims)
        return partial(PolicyPlayer, self.rules, partial(evaluate_lines, self.rules, self.scorer()))

    def save(self, card: Card, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / TABLE).write_bytes(pack_lines(self.scorer()))
        self.model.save_weights(folder / WEIGHTS)
        write_card(card, folder, [TABLE, WEIGHTS])

    def start_from(self, model: Path) -> None:
        load_weights(self.model, model)

    def state(self) -> dict[str, NDArray]:
        return values_of(self.variables)

    def restore(self, state: Mapping[str, NDArray]) -> None:
        assign_values(self.variables, state)


def dense_network(
    inputs: int, layers: list[int], kind: str, outputs: int, seed: int
) -> keras.Model:
    """`kind` is the hidden layers' activation."""
    keras.utils.set_random_seed(seed)
    features = hidden = keras.Input((inputs,), name="features")
    for depth, width in enumerate(layers):
        hidden = keras.layers.Dense(width, kind, name=f"dense_{depth}")(hidden)
    return keras.Model(features, keras.layers.Dense(outputs, name=HEAD)(hidden), name="lines")


class GamesLineLearner(LineLearner):
    """Has no labels: it learns moves and values from games, by the same loss as any network.

    It sees how many of the winning lines through a cell are open with at least 1, 2... k stones.
    Windows that agree in that are of one shape and share an answer.
    """

    def __init__(self, rules: Rules, settings: TrainingSettings, seed: int) -> None:
        check_windows(rules)
        self.rules, self.settings, self._seed = rules, settings, seed
        steps = np.arange(rules.k)
        lines = (open_spans(rules.k)[:, :, None] > steps).sum(axis=1)
        shapes, shape_of = np.unique(lines, axis=0, return_inverse=True)
        self._shape_of = shape_of.astype(np.int32)
        self._features = np.float32(shapes[:, :, None] > steps).reshape(len(shapes), -1)
        # A window is worth nothing until it holds a stone, and more may be learnt with each.
        self._scales = np.float32(WORTH_SCALE * (shapes[:, 1:] > 0).sum(axis=1) ** 2)
        # Without a leaning to the stones, the five best moves never make a line to learn from.
        self._leaning = np.float32(LEANING * shapes[:, 1:].sum(axis=1))

        self.model = dense_network(rules.k**2, settings.layers, "relu", 4, seed)
        self.input_spec = tf.TensorSpec((None, 2 * len(DIRECTIONS) + 1, rules.cells), tf.int32)
        self._fitter = Fitter(rules, self, settings)
        self._replay = replay_for(rules, settings)
        self.variables = self._fitter.variables

    def scorer(self) -> LineScorer:
        scores, worths = (table.numpy().take(self._shape_of, axis=1) for table in self._tables())
        return LineScorer(scores, worths, adds_up=True)

    def take_in(self, games: Games) -> None:
        self._replay.add(examples_for(self.rules, self.settings, games))

    def fit(self, generation: int, last: int) -> dict[str, float]:
        rng = np.random.default_rng([self._seed, generation, 1])
        return self._fitter.fit(self._replay, rng, generation, last) if self._replay.added else {}

    def as_seen(self, examples: Examples) -> tuple[NDArray, Floats, Floats]:
        """For each cell, eight shapes and then 0 if it is taken, 1 if empty, or 2 if playable."""
        view = view_of(self.rules, examples.positions)
        shapes = self._shape_of.take(view.codes).reshape(len(view.codes), -1, self.rules.cells)
        status = np.add(view.empty, view.playable, dtype=np.int32)[:, None]
        return np.hstack([shapes, status]), examples.probabilities(), examples.values

    def heads(self, inputs: Any, training: bool) -> tuple[Any, Any]:
        """What `evaluate_lines` computes from the table, in a form that has gradients."""
        shapes, status = inputs[:, :-1], inputs[:, -1]
        sides = np.repeat([0, len(self._features)], len(DIRECTIONS))[:, None]
        scores, worths = (
            tf.reduce_sum(tf.gather(tf.reshape(table, [-1]), shapes + sides), axis=1)
            for table in self._tables()
        )
        rows = self.rules.cells // self.rules.moves
        logits = tf.reshape(tf.where(status == 2, scores, ILLEGAL), (-1, rows, self.rules.moves))
        return tf.reduce_max(logits, axis=1), tf.reduce_sum(tf.where(status > 0, worths, 0), axis=1)

    def _tables(self) -> tuple[Any, Any]:
        scores, worths = tf.split(tf.transpose(self.model(self._features)), 2)
        return scores + self._leaning, worths * self._scales
