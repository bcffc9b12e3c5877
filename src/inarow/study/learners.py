"""The learners of the published experiments: line networks, and tables of outcomes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inarow.data.games import Games, replay
from inarow.game.positions import Floats, after, to_boards
from inarow.game.rules import Rules, name_of
from inarow.network.architecture import HEAD, assign_values, keras, load_weights, tf, values_of
from inarow.network.model import TABLE, WEIGHTS, Card, read_checked, write_card
from inarow.players.net import PolicyPlayer
from inarow.search.windows import (
    BLOCKED,
    DIRECTIONS,
    OWN,
    all_windows,
    check_windows,
    open_spans,
    view_of,
)
from inarow.settings.schema import TrainingSettings
from inarow.study.lines import LINE_NETWORK, LinePlayer, LineScorer, evaluate_lines, pack_lines
from inarow.study.tables import (
    PATTERN_TABLE,
    Counts,
    TablePlayer,
    keys_of,
    no_counts,
    pack,
    summed,
    table_of,
    unpack,
)
from inarow.support.errors import InputError
from inarow.support.tables import join_rows
from inarow.training.examples import Examples, examples_for, outcomes_of, replay_for
from inarow.training.fitter import DIVERGED, Fitter
from inarow.training.learner import Learner
from inarow.training.sources import MakePlayer

ILLEGAL = -1e4  # a logit
LEANING = 0.25  # added to a window's score for each stone of each of its open lines
WORTH_SCALE = 0.02  # a value sums hundreds of windows

K = 5
HALF = K - 1  # a window's cells on either hand
RUN_SCORES = {0: 0, 2: 0.25, 3: 0.5, 4: 1}  # for N1 and N2, by the stones that a move joins


class LineSet(NamedTuple):
    """What a published network for five in a row sees of a window, and is taught."""

    encode: Callable[[NDArray], NDArray]  # from windows to the network's inputs
    inputs: ArrayLike
    labels: ArrayLike
    needs_room: bool = False  # if so, a rule gives 0 to a window with no room for five


def _own(windows: NDArray) -> NDArray:
    return windows == OWN


def _both(windows: NDArray) -> NDArray:
    return np.hstack([windows == OWN, windows == BLOCKED])


def _row_and_space(windows: NDArray) -> NDArray:
    """The stones in a row that the move makes, and the cells beside it that are not cut off."""
    return np.column_stack([np.minimum(1 + _reach(windows == OWN), K), _reach(windows != BLOCKED)])


def _row_and_room(windows: NDArray) -> NDArray:
    row, space = _row_and_space(windows).T
    return np.column_stack([row[:, None] > np.arange(K), space >= HALF])


def _reach(marked: NDArray) -> NDArray:
    """How many marked cells follow the middle without a break, on both hands together."""
    hands = marked[:, HALF - 1 :: -1], marked[:, HALF:]
    return np.hstack([hand.cumprod(axis=1) for hand in hands]).sum(axis=1)


def _runs(with_blocks: bool) -> Iterator[tuple[NDArray, float]]:
    """Every unbroken run through the middle. One blocked end halves its score, and two end it."""
    for stones, score in RUN_SCORES.items():
        for start in range(HALF - stones, HALF + 1):
            ends = [end for end in (start - 1, start + stones) if 0 <= end < 2 * HALF]
            for blocks in product(range(1 + with_blocks), repeat=len(ends)):
                window = np.zeros(2 * HALF, np.int64)
                window[start : start + stones], window[ends] = OWN, BLOCKED * np.array(blocks)
                yield window, score if stones == HALF else score * (1 - sum(blocks) / 2)


def _taught_runs(encode: Callable[[NDArray], NDArray], with_blocks: bool) -> LineSet:
    windows, labels = zip(*_runs(with_blocks), strict=True)
    return LineSet(encode, encode(np.array(windows)), labels)


def _bits(rows: str) -> list[list[int]]:
    return [[int(bit) for bit in row] for row in rows.split()]


LINE_SETS = {
    "line_n1": _taught_runs(_own, with_blocks=False),
    "line_n2": _taught_runs(_both, with_blocks=True),
    "line_n3": LineSet(
        _row_and_space,
        [[row, space] for space in (8, 4) for row in range(6)],
        [0, 0.06, 0.12, 0.25, 0.5, 1, 0, 0.03, 0.06, 0.12, 0.25, 0.5],
        needs_room=True,
    ),
    "line_n5": LineSet(
        _row_and_room,
        _bits("000000 100000 110000 111000 111100 100001 110001 111001 111101 111111"),
        [0, 0, 0, 0, 0, 0, 0.05, 0.4, 0.7, 1],
    ),
    "line_n5b": LineSet(_row_and_room, _bits("000000 111111"), [0, 1]),
}


class LineLearner(ABC):
    """What all line networks share: they score windows, and play from a table of their answers."""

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

    def heads(self, slices: Sequence[Any], training: bool) -> Iterator[tuple[Any, Any]]:
        return map(partial(self._heads, self._tables()), slices)

    def _heads(self, tables: tuple[Any, Any], inputs: Any) -> tuple[Any, Any]:
        """What `evaluate_lines` computes from the table, in a form that has gradients."""
        shapes, status = inputs[:, :-1], inputs[:, -1]
        sides = np.repeat([0, len(self._features)], len(DIRECTIONS))[:, None]
        scores, worths = (
            tf.reduce_sum(tf.gather(tf.reshape(table, [-1]), shapes + sides), axis=1)
            for table in tables
        )
        rows = self.rules.cells // self.rules.moves
        logits = tf.reshape(tf.where(status == 2, scores, ILLEGAL), (-1, rows, self.rules.moves))
        return tf.reduce_max(logits, axis=1), tf.reduce_sum(tf.where(status > 0, worths, 0), axis=1)

    def _tables(self) -> tuple[Any, Any]:
        scores, worths = tf.split(tf.transpose(self.model(self._features)), 2)
        return scores + self._leaning, worths * self._scales


class SetLineLearner(LineLearner):
    """A published line network: it fits a list of scores, which games may then move."""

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


class TableLearner:
    """Counts how games ended, and plays by a tree search that reads the counts."""

    def __init__(self, rules: Rules, settings: TrainingSettings, seed: int) -> None:
        self._rules, self._settings = rules, settings
        self._parts: list[Counts] = []  # one for each generation that still counts
        self._generations = 0
        self._use(no_counts())

    def player(self) -> MakePlayer:
        return partial(TablePlayer, self._rules, self._settings.sims, self._table)

    def take_in(self, games: Games) -> None:
        counted = games.after_the_opening()
        keys = keys_of(self._rules, self._table, replay(self._rules, games)[:, :-1][counted])
        self._add(Counts(keys, np.eye(3, dtype=np.int64)[outcomes_of(games)[counted] + 1]))

    def fit(self, generation: int, last: int) -> dict[str, float]:
        """Counting was all there is to do."""
        return {"table/entries": len(self._counts.keys)}

    def save(self, card: Card, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / TABLE).write_bytes(pack(self._counts))
        write_card(card, folder, [TABLE])

    def start_from(self, model: Path) -> None:
        self._add(unpack(read_checked(model, TABLE)))

    def state(self) -> dict[str, NDArray]:
        return {}

    def restore(self, state: Mapping[str, NDArray]) -> None:
        pass

    def _add(self, counts: Counts) -> None:
        self._generations += 1
        newest = max(1, round(self._settings.window * self._generations))
        parts = [*self._parts, summed(counts)][-newest:]
        while len(parts) > 1 and sum(len(part.keys) for part in parts) > self._settings.memory:
            del parts[0]
        self._parts = parts
        self._use(summed(join_rows(parts)))

    def _use(self, counts: Counts) -> None:
        self._counts = counts
        self._table = table_of(self._rules, self._settings.learner == PATTERN_TABLE, counts)


LEARNERS: dict[str, Callable[[Rules, TrainingSettings, int], Learner]] = {
    "outcome_table": TableLearner,
    PATTERN_TABLE: TableLearner,
    LINE_NETWORK: GamesLineLearner,
    **dict.fromkeys(LINE_SETS, SetLineLearner),
}
