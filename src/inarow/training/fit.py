"""The loss, the optimiser and its schedule."""

from typing import Any

import numpy as np

from inarow.errors import InputError
from inarow.game.rules import Rules
from inarow.network.architecture import HEAD
from inarow.network.features import SECOND_TO_MOVE, encode, policies_as_seen
from inarow.network.tensorflow import FAST_FLOAT, keras, tf
from inarow.settings.training import Recipe
from inarow.training.replay import Replay
from inarow.training.targets import Examples

DIVERGED = "training diverged (the loss is NaN): lower learning_rate"
WARM_UP_STEPS = 30
DECAY_SHARE = 0.7  # the learning rate falls to zero over this last share of the run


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


class Fitter:
    def __init__(self, rules: Rules, network: keras.Model, recipe: Recipe) -> None:
        self._rules, self._network, self._recipe = rules, network, recipe
        self._optimizer = Muon(
            recipe.learning_rate,
            weight_decay=recipe.weight_decay,
            momentum=0.9,
            ns_steps=4,
            adam_beta_2=0.99,
            adam_lr_ratio=0.15,
            exclude_layers=[HEAD],
        )
        self._optimizer.build(network.trainable_variables)
        self.variables = [*network.variables, *self._optimizer.variables]
        inputs = [
            tf.TensorSpec((None, network.input.shape[1]), tf.uint8),
            tf.TensorSpec((None, rules.moves)),
            tf.TensorSpec((None,)),
            tf.TensorSpec(()),
        ]
        self._step = tf.function(self._descend, autograph=False).get_concrete_function(*inputs)

    def fit(
        self, replay: Replay, rng: np.random.Generator, generation: int, last: int
    ) -> dict[str, float]:
        """One generation's steps. Returns their mean losses."""
        recipe, losses = self._recipe, np.zeros(3)
        for done in range((generation - 1) * recipe.steps, generation * recipe.steps):
            left = 1 - done / (last * recipe.steps)
            rate = recipe.learning_rate * min((done + 1) / WARM_UP_STEPS, 1, left / DECAY_SHARE)
            batch = self._tensors(replay.sample(recipe.batch_size, rng))
            losses += self._step(*batch, tf.constant(rate, tf.float32)).numpy() / recipe.steps
        if not all(np.isfinite(weights).all() for weights in self._network.get_weights()):
            raise InputError(DIVERGED)
        return _named("train", losses)

    def validate(self, examples: Examples) -> dict[str, float]:
        return _named("validation", self._losses(*self._tensors(examples)).numpy())

    def _tensors(self, examples: Examples) -> list[Any]:
        features, mirrored = encode(self._rules, examples.positions)
        policies = policies_as_seen(self._rules, mirrored, examples.policies)
        return [tf.constant(array) for array in (features, policies, examples.values)]

    def _losses(self, features: Any, policies: Any, values: Any) -> Any:
        """The total, policy and value loss. The last two are cross-entropies."""
        outputs = tf.cast(self._network(tf.cast(features, FAST_FLOAT)), tf.float32)
        as_first, as_second, value = tf.split(outputs, [self._rules.moves] * 2 + [1], axis=1)
        second = features[:, SECOND_TO_MOVE] > 0
        logits = tf.where(second[:, None], as_second, as_first)
        policy_loss = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(policies, logits))
        # tanh(x) = 2 sigmoid(2x) - 1, so the value is read as the first player's chance.
        chance = (1 + tf.where(second, -values, values)) / 2
        value_loss = tf.reduce_mean(
            tf.nn.sigmoid_cross_entropy_with_logits(chance, 2 * value[:, 0])
        )
        total = policy_loss + self._recipe.value_weight * value_loss
        return tf.stack([total, policy_loss, value_loss])

    def _descend(self, features: Any, policies: Any, values: Any, rate: Any) -> Any:
        self._optimizer.learning_rate = rate
        with tf.GradientTape() as tape:
            losses = self._losses(features, policies, values)
            total = losses[0]
        weights = self._network.trainable_variables
        self._optimizer.apply(tape.gradient(total, weights), weights)
        return losses


def _named(split: str, losses: np.ndarray) -> dict[str, float]:
    if not np.isfinite(losses).all():
        raise InputError(DIVERGED)
    names = ("loss", "policy_loss", "value_loss")
    return {f"{split}/{name}": float(loss) for name, loss in zip(names, losses, strict=True)}
