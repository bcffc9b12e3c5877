"""The networks that can be trained: inarow's own two, and any that a user writes in Keras."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from numpy.typing import NDArray

from inarow.game.positions import Floats, to_boards
from inarow.game.rules import Rules
from inarow.network.architecture import keras, tf
from inarow.network.conversion import OUTPUTS, BlankGraph
from inarow.network.session import BoardNetwork
from inarow.search.puct import Evaluate
from inarow.settings.schema import TrainingSettings
from inarow.support.code import load_plugin
from inarow.support.errors import InputError
from inarow.training.dense_network import FittedDense
from inarow.training.examples import Examples
from inarow.training.window_network import FittedWindows


class Fittable(Protocol):
    model: keras.Model
    input_spec: Any  # a tf.TensorSpec, or a tuple of them

    def as_seen(self, examples: Examples) -> tuple[Any, Floats, Floats]:
        """The inputs, and the probabilities and values that the heads should give for them."""
        ...

    def heads(self, slices: Sequence[Any], training: bool) -> Iterator[tuple[Any, Any]]:
        """For the inputs of each slice of a batch: the move logits, and the value before tanh."""
        ...


class Network(Fittable, Protocol):
    def copy_to_play(self) -> Evaluate:
        """The network as it is now. It can be pickled."""
        ...

    def graph(self) -> bytes:
        """The self-contained ONNX graph of a stored model."""
        ...


def make_network(rules: Rules, settings: TrainingSettings, seed: int) -> Network:
    if not settings.architecture:
        kind = FittedWindows if settings.network == "windows" else FittedDense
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

    def heads(self, slices: Sequence[Any], training: bool) -> Iterator[tuple[Any, Any]]:
        for boards in slices:
            yield self._both_heads(boards, self.model(boards, training=training))

    def copy_to_play(self) -> Evaluate:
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
