"""The code of a registered model. MLflow stores this file with it, so nothing is pickled."""

from pathlib import Path
from typing import Any

import mlflow
import numpy as np
import pandas as pd
from mlflow.pyfunc.model import PythonModel

from inarow.game.notation import parse_position
from inarow.game.rules import rules_of
from inarow.network.model import Model, read_card
from inarow.players.names import parse_player
from inarow.players.net import net_player


class ServedModel(PythonModel):
    def load_context(self, context: Any) -> None:
        folder = Path(context.artifacts["model"])
        self._model = Model(folder, rules_of(read_card(folder).game))

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        """For each string in `moves`: the column to play, each column's share, and the value."""
        name = parse_player(f"net:sims={params['sims']}")
        rules, player = self._model.rules, net_player(self._model, name.options["sims"])
        positions = np.array([parse_position(rules, text) for text in model_input["moves"]])
        choices = player.choose(positions.reshape(-1, 2), np.zeros(len(positions), np.int64))
        policies, values = choices.policy.tolist(), choices.values.astype(float)
        return pd.DataFrame({"move": choices.moves + 1, "policy": policies, "value": values})


mlflow.models.set_model(ServedModel())
