"""What trials share. Each machine keeps its own copy, which seeds make the same everywhere."""

import hashlib
import time
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from inarow.data.games import Games
from inarow.data.minimax_games import MinimaxShards, warm_up
from inarow.data.reader import import_games
from inarow.data.runs import SUMMARY, dataset_folder
from inarow.game.rules import Rules, name_of
from inarow.settings.schema import MinimaxGames, TrainingSettings
from inarow.support.code import fingerprint
from inarow.support.files import key_of
from inarow.support.jobs import Job, run_in_turn
from inarow.training.sources import Pupil, StoredGames

GAMES_PER_PART = 250  # small, so that even a trial's generations get nearly their exact share


def shared_folder(kind: str, *facts: Any) -> Path:
    folder = user_cache_path("inarow") / "sweeps" / f"{kind}-{key_of(*facts)}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def shared_own_games(rules: Rules, training: TrainingSettings, content: bytes) -> StoredGames:
    facts = name_of(rules), hashlib.sha256(content).hexdigest(), fingerprint(__name__)
    folder, name = shared_folder("own-games", *facts), str(training.own_games)
    file, dataset = folder / Path(name).name, folder / dataset_folder(name)
    with FileLock(folder / ".lock"):
        if not (dataset / SUMMARY).exists():  # which is written last
            file.write_bytes(content)
            import_games(rules, file, dataset)
    return StoredGames(rules, training, folder)


class SharedGames:
    """Minimax's games, played by the first trial that needs them, and charged to every one."""

    def __init__(self, rules: Rules, settings: MinimaxGames, generations: int) -> None:
        self._rules, self._parts = rules, settings.games / generations / GAMES_PER_PART
        facts = settings.model_dump(exclude={"games"}), fingerprint(__name__)
        self._folder = shared_folder("games", name_of(rules), *facts)
        self._shards = MinimaxShards(rules, settings, self._folder)
        self._owed = 0.0

    def parts(self, generation: int) -> range:
        return range(ceil((generation - 1) * self._parts), ceil(generation * self._parts))

    def jobs(self, generation: int, pupil: Pupil) -> list[Job]:
        name = f"read generation {generation}"
        return [Job(name, partial(self._fetch, part)) for part in self.parts(generation)]

    def warm_up(self, pupil: Pupil) -> Games:
        return warm_up(self._rules)

    def earlier_cpu_seconds(self, generation: int) -> float:
        """For all parts fetched so far."""
        return self._owed

    def _fetch(self, part: int) -> Games:
        start = time.thread_time()
        with FileLock(self._folder / f"{part}.lock"):
            (games,) = self._shards.games({part: GAMES_PER_PART}, run_in_turn)
        self._owed += self._shards.cpu_seconds(range(part, part + 1)) - (time.thread_time() - start)
        return games
