"""The one definition of the policy-value network. features.py describes its inputs and outputs."""

from collections.abc import Sequence

from inarow.game.rules import Rules
from inarow.network.features import feature_count, output_count
from inarow.network.tensorflow import FAST_FLOAT, keras

HEAD = "head"


def build_network(rules: Rules, widths: Sequence[int], seed: int) -> keras.Model:
    """Dense layers, with a skip connection round each that keeps its input's width."""
    keras.utils.set_random_seed(seed)
    dtype = "mixed_bfloat16" if FAST_FLOAT == "bfloat16" else "float32"
    features = hidden = keras.Input((feature_count(rules),), name="features")
    for depth, width in enumerate(widths):
        layer = keras.layers.Dense(width, "relu", name=f"dense_{depth}", dtype=dtype)(hidden)
        if depth == 0:
            # A squared sum holds the products of its features, and threats matter in pairs.
            hidden = keras.layers.Multiply(name="square", dtype=dtype)([layer, layer])
        elif width == widths[depth - 1]:
            hidden = keras.layers.Add(name=f"skip_{depth}", dtype=dtype)([hidden, layer])
        else:
            hidden = layer
    small = keras.initializers.VarianceScaling(0.01)
    head = keras.layers.Dense(output_count(rules), kernel_initializer=small, name=HEAD, dtype=dtype)
    return keras.Model(features, head(hidden), name="policy_value")
