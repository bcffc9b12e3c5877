"""What the loop trains. A new kind needs a line here, and its name in the setting `learner`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Protocol

from numpy.typing import NDArray

from inarow.data.games import Games
from inarow.game.rules import Rules
from inarow.network.model import Card
from inarow.settings.schema import TrainingSettings
from inarow.training.line_learner import GamesLineLearner
from inarow.training.line_set_learner import SetLineLearner
from inarow.training.line_sets import LINE_SETS
from inarow.training.network_learner import NetworkLearner
from inarow.training.sources import MakePlayer
from inarow.training.table_learner import TableLearner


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


# Each is called with the rules, the method and the seed.
LEARNERS: dict[str, Callable[[Rules, TrainingSettings, int], Learner]] = {
    "network": NetworkLearner,
    "outcome_table": TableLearner,
    "pattern_table": TableLearner,
    "line_network": GamesLineLearner,
    **dict.fromkeys(LINE_SETS, SetLineLearner),
}
