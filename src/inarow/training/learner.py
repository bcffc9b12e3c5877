"""What the loop trains: the network, with its replay buffer, its loss and its optimiser."""

from collections.abc import Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from inarow.data.games import Games
from inarow.data.play import play_games
from inarow.game.rules import Rules
from inarow.network.architecture import (
    FAST_FLOAT,
    HEAD,
    assign_values,
    keras,
    load_weights,
    save_model,
    tf,
    values_of,
)
from inarow.network.model import STUDY_LEARNERS, Card
from inarow.players.classic import BasicPlayer
from inarow.settings.schema import TrainingSettings
from inarow.support.errors import InputError
from inarow.support.tables import take_rows
from inarow.training.examples import Examples, ReplayBuffer, examples_for, examples_of, replay_for
from inarow.training.networks import Fittable, make_network
from inarow.training.sources import MakePlayer, searcher

VALIDATION_STRIDE = 51  # every so-manieth game is held out; odd, so that both colours are
SAMPLE_SIZE = 1000
DIVERGED = "training diverged (the loss is NaN): lower learning_rate"
VALIDATION_SIZE = 2048
WARM_UP_STEPS = 30
DECAY_SHARE = 0.7  # Muon's learning rate falls to zero over this last share of the run


class Learner(Protocol):
    def player(self) -> MakePlayer:
        """Makes players of the learner as it is now, each for one thread, on any machine."""
        ...

    def take_in(self, games: Games) -> None:
        """Is given each generation's games, and all of them again when a run resumes."""
        ...

    def fit(self, generation: int, last: int) -> dict[str, float]:
        """Returns figures on how it went, such as losses."""
        ...

    def save(self, card: Card, folder: Path) -> None: ...

    def start_from(self, model: Path) -> None: ...

    def state(self) -> dict[str, NDArray]:
        """All that taking in the same games again would not bring back."""
        ...

    def restore(self, state: Mapping[str, NDArray]) -> None: ...


def make_learner(rules: Rules, settings: TrainingSettings, seed: int) -> Learner:
    if settings.learner == "network":
        return NetworkLearner(rules, settings, seed)
    return import_module(STUDY_LEARNERS).LEARNERS[settings.learner](rules, settings, seed)


class NetworkLearner:
    def __init__(self, rules: Rules, settings: TrainingSettings, seed: int) -> None:
        self._rules, self._settings, self._seed = rules, settings, seed
        self._network = make_network(rules, settings, seed)
        self._fitter = Fitter(rules, self._network, settings)
        self._replay = replay_for(rules, settings)
        # Typical positions, on which the quick network's 8-bit ranges are measured.
        games = play_games(rules, BasicPlayer(rules), None, settings, 100, self._rng(0))
        self._held_out = examples_of(rules, games, 0)
        self._sample = self._held_out.positions[:SAMPLE_SIZE]
        self._fitter.validate(self._held_out)  # compiles its kernels before any clock starts

    def player(self) -> MakePlayer:
        evaluate = self._network.copy_to_play(self._sample)
        return partial(searcher, self._rules, self._settings, evaluate)

    def take_in(self, games: Games) -> None:
        held_out = np.arange(games.size) % VALIDATION_STRIDE == VALIDATION_STRIDE - 1
        self._replay.add(examples_for(self._rules, self._settings, games.take(~held_out)))
        self._held_out = examples_for(self._rules, self._settings, games.take(held_out))

    def fit(self, generation: int, last: int) -> dict[str, float]:
        if not self._replay.added:  # as when the target is the winner's moves, and nobody has won
            return {}
        rng = self._rng(generation)
        self._sample = self._replay.sample(SAMPLE_SIZE, rng).positions
        losses = self._fitter.fit(self._replay, rng, generation, last)
        if len(self._held_out.values):
            losses |= self._fitter.validate(self._held_out)
        return losses

    def save(self, card: Card, folder: Path) -> None:
        save_model(self._network.model, self._network.graph(), card, folder)

    def start_from(self, model: Path) -> None:
        load_weights(self._network.model, model)

    def state(self) -> dict[str, NDArray]:
        return {"sample": self._sample, **values_of(self._fitter.variables)}

    def restore(self, state: Mapping[str, NDArray]) -> None:
        self._sample = state["sample"]
        assign_values(self._fitter.variables, state)

    def _rng(self, generation: int) -> np.random.Generator:
        # The last number sets these apart from the seeds of the shards.
        return np.random.default_rng([self._seed, generation, 1])


class Fitter:
    """The loss, and the steps of the optimiser down it."""

    def __init__(self, rules: Rules, network: Fittable, settings: TrainingSettings) -> None:
        self._network, self._model, self._settings = network, network.model, settings
        self._optimizer = _optimizer(settings)
        self._optimizer.build(self._model.trainable_variables)
        self.variables = [*self._model.variables, *self._optimizer.variables]
        inputs = [
            network.input_spec,
            tf.TensorSpec((None, rules.moves)),
            tf.TensorSpec((None,)),
        ]
        self._step = _compiled(self._descend, *inputs, tf.TensorSpec(()))
        self._measure = _compiled(lambda *batch: self._losses(*batch), *inputs)

    def fit(
        self, replay: ReplayBuffer, rng: np.random.Generator, generation: int, last: int
    ) -> dict[str, float]:
        """One generation's steps. Returns their mean losses."""
        settings, losses = self._settings, np.zeros(3)
        for done in range((generation - 1) * settings.steps, generation * settings.steps):
            rate = _rate(settings, done, last * settings.steps)
            batch = self._tensors(replay.sample(settings.batch_size, rng))
            losses += self._step(*batch, tf.constant(rate, tf.float32)).numpy() / settings.steps
        if not all(np.isfinite(weights).all() for weights in self._model.get_weights()):
            raise InputError(DIVERGED)
        return _named("train", losses)

    def validate(self, examples: Examples) -> dict[str, float]:
        # Always as many, since TensorFlow keeps megabytes for each size of batch that it has seen.
        rows = np.arange(VALIDATION_SIZE) * len(examples.values) // VALIDATION_SIZE
        batch = self._tensors(take_rows(examples, rows))
        return _named("validation", self._measure(*batch).numpy())

    def _tensors(self, examples: Examples) -> list[Any]:
        return tf.nest.map_structure(tf.constant, list(self._network.as_seen(examples)))

    def _losses(self, inputs: Any, policies: Any, values: Any, training: bool = False) -> Any:
        """The total, policy and value loss. The last two are cross-entropies."""
        logits, value = self._network.heads(inputs, training)
        has_policy = tf.reduce_max(tf.sign(policies), axis=1)
        entropies = tf.nn.softmax_cross_entropy_with_logits(policies, logits)
        policy_loss = tf.reduce_mean(has_policy * entropies)
        # tanh(x) = 2 sigmoid(2x) - 1, so the value is read as a chance.
        value_loss = tf.reduce_mean(
            tf.nn.sigmoid_cross_entropy_with_logits((1 + values) / 2, 2 * value)
        )
        total = policy_loss + self._settings.value_weight * value_loss + sum(self._model.losses)
        return tf.stack([total, policy_loss, value_loss])

    def _descend(self, inputs: Any, policies: Any, values: Any, rate: Any) -> Any:
        self._optimizer.learning_rate = rate
        with tf.GradientTape() as tape:
            losses = self._losses(inputs, policies, values, training=True)
            total = losses[0]
        weights = self._model.trainable_variables
        self._optimizer.apply(tape.gradient(total, weights), weights)
        return losses


class Muon(keras.optimizers.Muon):
    def zeropower_via_newtonschulz5(self, x: Any, steps: int) -> Any:
        """Keras's iteration, in less precision and with no pass over `x` but the products."""
        tall = x.shape[0] > x.shape[1]
        rough = tf.cast(x / (tf.norm(x) + 1e-7), FAST_FLOAT)
        identity = tf.eye(min(x.shape))
        for _ in range(steps):
            gram = tf.matmul(rough, rough, transpose_a=tall, transpose_b=not tall)
            once, twice = tf.cast(gram, x.dtype), tf.cast(gram @ gram, x.dtype)
            mix = self.muon_a * identity + self.muon_b * once + self.muon_c * twice
            mix = tf.cast(mix, FAST_FLOAT)
            rough = rough @ mix if tall else mix @ rough
        return tf.cast(rough, x.dtype)


def _optimizer(settings: TrainingSettings) -> keras.Optimizer:
    if settings.optimizer == "adam":
        return keras.optimizers.Adam(
            settings.learning_rate, weight_decay=settings.weight_decay or None
        )
    return Muon(
        settings.learning_rate,
        weight_decay=settings.weight_decay,
        momentum=0.9,
        ns_steps=4,
        adam_beta_2=0.99,
        adam_lr_ratio=0.15,
        exclude_layers=[HEAD],
    )


def _rate(settings: TrainingSettings, done: int, steps: int) -> float:
    if settings.optimizer == "adam":
        return settings.learning_rate
    left = 1 - done / steps
    return settings.learning_rate * min((done + 1) / WARM_UP_STEPS, 1, left / DECAY_SHARE)


def _compiled(function: Any, *inputs: Any) -> Any:
    return tf.function(function, autograph=False).get_concrete_function(*inputs)


def _named(split: str, losses: np.ndarray) -> dict[str, float]:
    if not np.isfinite(losses).all():
        raise InputError(DIVERGED)
    names = ("loss", "policy_loss", "value_loss")
    return {f"{split}/{name}": float(loss) for name, loss in zip(names, losses, strict=True)}
