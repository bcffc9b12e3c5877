"""The loss, and the optimiser's steps down it.

A batch is cut into slices, whose number depends on the batch alone. TensorFlow works through them
on one thread, while another draws the next batch.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, starmap
from typing import Any

import numpy as np

from inarow.game.rules import Rules
from inarow.network.architecture import FAST_FLOAT, HEAD, keras, tf
from inarow.settings.schema import TrainingSettings
from inarow.support.errors import InputError
from inarow.support.tables import take_rows
from inarow.training.examples import Examples, ReplayBuffer
from inarow.training.networks import Fittable

DIVERGED = "training diverged (the loss is NaN): lower learning_rate"
# With three or more, the order in which TensorFlow adds their gradients varies from run to run.
MOST_SLICES, LEAST_SLICE = 2, 128
MUON_COLUMNS = 64  # a wider matrix learns as well in parts, which take less time
VALIDATION_SIZE = 2048
WARM_UP_STEPS = 30
DECAY_SHARE = 0.7  # the learning rate falls to zero over this last share of the run

Batch = list[Any]  # for each slice its inputs, policies and values


class Fitter:
    def __init__(self, rules: Rules, network: Fittable, settings: TrainingSettings) -> None:
        self._network, self._model, self._settings = network, network.model, settings
        self._optimizer = _optimizer(settings)
        self._optimizer.build(self._model.trainable_variables)
        self.variables = [*self._model.variables, *self._optimizer.variables]
        # Batch normalisation, and any other layer with a state, must see a batch once and whole.
        most = 1 if self._model.non_trainable_variables else MOST_SLICES
        self._slices = max(1, min(most, settings.batch_size // LEAST_SLICE))
        spec = network.input_spec, tf.TensorSpec((None, rules.moves)), tf.TensorSpec((None,))
        self._step = _compiled(self._descend, [spec] * self._slices, tf.TensorSpec(()))
        self._measure = _compiled(self._losses, [spec])

    def fit(
        self, replay: ReplayBuffer, rng: np.random.Generator, generation: int, last: int
    ) -> dict[str, float]:
        """One generation's steps. Returns their mean losses."""
        settings, losses = self._settings, np.zeros(3)

        def draw() -> Batch:
            return self._batch(replay.sample(settings.batch_size, rng), self._slices)

        first = (generation - 1) * settings.steps
        for done, batch in enumerate(_prefetched(draw, settings.steps), first):
            rate = _rate(settings, done, last * settings.steps)
            losses += self._step(batch, np.float32(rate)) / settings.steps
        if not all(np.isfinite(weights).all() for weights in self._model.get_weights()):
            raise InputError(DIVERGED)
        return _named("train", losses)

    def validate(self, examples: Examples) -> dict[str, float]:
        # Always as many, since TensorFlow keeps megabytes for each size of batch that it has seen.
        rows = np.arange(VALIDATION_SIZE) * len(examples.values) // VALIDATION_SIZE
        return _named("validation", self._measure(self._batch(take_rows(examples, rows), 1)))

    def _batch(self, examples: Examples, slices: int) -> Batch:
        ends = np.arange(slices + 1) * len(examples.values) // slices
        cuts = starmap(slice, pairwise(ends))
        return [self._network.as_seen(take_rows(examples, cut)) for cut in cuts]

    def _losses(self, batch: Batch, training: bool = False) -> Any:
        """The total, policy and value loss. The last two are cross-entropies."""
        inputs, *targets = zip(*batch, strict=True)
        logits, value = (
            tf.concat(part, 0) for part in zip(*self._network.heads(inputs, training), strict=True)
        )
        policies, values = (tf.concat(part, 0) for part in targets)
        has_policy = tf.reduce_max(tf.sign(policies), axis=1)
        entropies = tf.nn.softmax_cross_entropy_with_logits(policies, logits)
        policy_loss = tf.reduce_mean(has_policy * entropies)
        # tanh(x) = 2 sigmoid(2x) - 1, so the value is read as a chance.
        value_loss = tf.reduce_mean(
            tf.nn.sigmoid_cross_entropy_with_logits((1 + values) / 2, 2 * value)
        )
        total = policy_loss + self._settings.value_weight * value_loss + sum(self._model.losses)
        return tf.stack([total, policy_loss, value_loss])

    def _descend(self, batch: Batch, rate: Any) -> Any:
        self._optimizer.learning_rate = rate
        with tf.GradientTape() as tape:
            losses = self._losses(batch, training=True)
            total = losses[0]
        weights = self._model.trainable_variables
        self._optimizer.apply(tape.gradient(total, weights), weights)
        return losses


def _prefetched(draw: Callable[[], Batch], count: int) -> Iterator[Batch]:
    """Each is drawn while the one before it is used."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(draw)
        for left in reversed(range(count)):
            batch = coming.result()
            coming = pool.submit(draw) if left else coming
            yield batch


class Muon(keras.optimizers.Muon):
    def zeropower_via_newtonschulz5(self, x: Any, steps: int) -> Any:
        """Keras's iteration, in less precision and with no pass over `x` but the products."""
        if x.shape[0] >= x.shape[1] > MUON_COLUMNS:
            halves = x[:, : x.shape[1] // 2], x[:, x.shape[1] // 2 :]
            return tf.concat([self.zeropower_via_newtonschulz5(half, steps) for half in halves], 1)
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
        ns_steps=3,
        adam_beta_2=0.99,
        adam_lr_ratio=0.15,
        exclude_layers=[HEAD],
    )


def _rate(settings: TrainingSettings, done: int, steps: int) -> float:
    if settings.schedule == "constant":
        return settings.learning_rate
    left = 1 - done / steps
    return settings.learning_rate * min((done + 1) / WARM_UP_STEPS, 1, left / DECAY_SHARE)


def _compiled(function: Any, *specs: Any) -> Callable[..., np.ndarray]:
    """It is called with flat arguments, since nested ones are slow to match."""
    flat = tf.function(
        lambda *given: function(*tf.nest.pack_sequence_as(specs, given)), autograph=False
    )
    graph = flat.get_concrete_function(*tf.nest.flatten(specs))
    return lambda *given: graph(*map(tf.constant, tf.nest.flatten(given))).numpy()


def _named(split: str, losses: np.ndarray) -> dict[str, float]:
    if not np.isfinite(losses).all():
        raise InputError(DIVERGED)
    names = ("loss", "policy_loss", "value_loss")
    return {f"{split}/{name}": float(loss) for name, loss in zip(names, losses, strict=True)}
