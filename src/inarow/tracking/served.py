"""How MLflow loads a registered model. It stores this file with each, so nothing is pickled."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import mlflow
import pandas as pd
from mlflow.pyfunc.model import PythonModel


class ServedModel(PythonModel):
    def load_context(self, context: Any) -> None:
        # A process can hold one inarow. An installed one plays any model, with its kernels
        # compiled already, so the stored copy is for where there is none.
        installed = find_spec("inarow")
        if not (installed and installed.origin):
            sys.path.append(context.artifacts["code"])
        from inarow.tracking.answers import Answerer

        self._answerer = Answerer(Path(context.artifacts["model"]))

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        return self._answerer.answer(model_input, params["sims"])


mlflow.models.set_model(ServedModel())
