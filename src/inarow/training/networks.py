"""The networks that can be trained: inarow's own two, and any that a user writes in Keras."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from inarow.game.positions import Floats, Positions, to_boards
from inarow.game.rules import Rules
from inarow.network.architecture import FAST_FLOAT, build_network, keras, tf
from inarow.network.conversion import OUTPUTS, BlankGraph
from inarow.network.features import SECOND_TO_MOVE, BoardNetwork, encode, policies_as_seen
from inarow.network.graph import board_graph, quick_network
from inarow.search.puct import Evaluate
from inarow.settings.schema import TrainingSettings
from inarow.support.code import load_plugin
from inarow.support.errors import InputError
from inarow.training.examples import Examples
from inarow.training.window_network import FittedWindows


class Fittable(Protocol):
    model: keras.Model
    input_spec: Any  # a tf.TensorSpec, or a tuple of them

    def as_seen(self, examples: Examples) -> tuple[Any, Floats, Floats]:
        """The inputs, and the probabilities and values that the heads should give for them."""
        ...

    def heads(self, inputs: Any, training: bool) -> tuple[Any, Any]:
        """The move logits, and the value before tanh."""
        ...


class Network(Fittable, Protocol):
    def copy_to_play(self, sample: Positions) -> Evaluate:
        """The network as it is now, to play positions like the sample. It can be pickled."""
        ...

    def graph(self) -> bytes:
        """The self-contained ONNX graph of a stored model."""
        ...


def make_network(rules: Rules, settings: TrainingSettings, seed: int) -> Network:
    if not settings.architecture:
        kind = FittedWindows if settings.network == "windows" else DenseNetwork
        return kind(rules, settings, seed)
    build = load_plugin(settings.architecture)
    # Keras numbers unnamed layers across models, and writes their names into the weights file.
    keras.utils.clear_session(free_memory=False)
    keras.utils.set_random_seed(seed)
    try:
        return UsersNetwork(rules, build(rules, list(settings.layers)))
    except Exception as error:  # the user's code may raise anything
        problem = f"{type(error).__name__}: {error}"
        raise InputError(f"the architecture {settings.architecture} fails: {problem}") from error


class DenseNetwork:
    """Sees the features of network/features.py, and values positions for the first player."""

    def __init__(self, rules: Rules, settings: TrainingSettings, seed: int) -> None:
        self._rules, self.model = rules, build_network(rules, settings.layers, seed)
        self.input_spec = tf.TensorSpec(self.model.input.shape, tf.uint8)

    def as_seen(self, examples: Examples) -> tuple[NDArray, Floats, Floats]:
        features, mirrored = encode(self._rules, examples.positions)
        values = np.where(features[:, SECOND_TO_MOVE], -examples.values, examples.values)
        return features, policies_as_seen(self._rules, mirrored, examples.policies), values

    def heads(self, inputs: Any, training: bool) -> tuple[Any, Any]:
        outputs = tf.cast(self.model(tf.cast(inputs, FAST_FLOAT)), tf.float32)
        as_first, as_second, value = tf.split(outputs, [self._rules.moves] * 2 + [1], axis=1)
        second = inputs[:, SECOND_TO_MOVE] > 0
        return tf.where(second[:, None], as_second, as_first), value[:, 0]

    def copy_to_play(self, sample: Positions) -> Evaluate:
        return quick_network(self._rules, self.model, sample).evaluate

    def graph(self) -> bytes:
        return board_graph(self._rules, self.model)


class UsersNetwork:
    """Sees the plain board. docs/methods.md says what the user's function must return."""

    def __init__(self, rules: Rules, model: keras.Model) -> None:
        self._rules, self.model = rules, model
        self.input_spec = tf.TensorSpec((None, rules.rows, rules.columns))
        self._check()
        self._blank = BlankGraph(rules, self._forward, self._weights())
        BoardNetwork(rules, self.graph())

    def as_seen(self, examples: Examples) -> tuple[NDArray, Floats, Floats]:
        return to_boards(self._rules, examples.positions), examples.probabilities(), examples.values

    def heads(self, inputs: Any, training: bool) -> tuple[Any, Any]:
        return self._both_heads(inputs, self.model(inputs, training=training))

    def copy_to_play(self, sample: Positions) -> Evaluate:
        return BoardNetwork(self._rules, self.graph()).evaluate

    def graph(self) -> bytes:
        return self._blank.filled(self._weights())

    def _check(self) -> None:
        rules = self._rules
        if not isinstance(self.model, keras.Model):
            raise TypeError(f"it must return a keras.Model, not {type(self.model).__name__}")
        outputs = self.model(tf.zeros((2, rules.rows, rules.columns)))
        if not isinstance(outputs, dict) or not outputs or not set(outputs) <= set(OUTPUTS):
            raise TypeError("the model's outputs must be a dict with `logits`, `value` or both")
        for name, size in zip(OUTPUTS, (rules.moves, 1), strict=True):
            if name in outputs and (shape := tuple(outputs[name].shape[1:])) != (size,):
                raise ValueError(f"`{name}` must have shape ({size},) for a board, not {shape}")

    def _weights(self) -> list[NDArray]:
        variables = self.model.trainable_variables + self.model.non_trainable_variables
        return [variable.numpy() for variable in variables]

    def _forward(self, boards: Any, *weights: Any) -> tuple[Any, Any]:
        cut = len(self.model.trainable_variables)
        outputs, _ = self.model.stateless_call(weights[:cut], weights[cut:], boards)
        logits, value = self._both_heads(boards, outputs)
        return logits, tf.tanh(value)

    def _both_heads(self, boards: Any, outputs: dict[str, Any]) -> tuple[Any, Any]:
        """A head that the network lacks has no opinion."""
        zero = 0 * boards[:, 0, :1]
        logits = outputs.get("logits", zero + tf.zeros(self._rules.moves))
        return tf.cast(logits, tf.float32), tf.cast(outputs.get("value", zero), tf.float32)[:, 0]
