"""A training run on disk: its games, checkpoints and history, and what it needs to resume."""

import time
from collections.abc import Iterator
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from inarow.data.dataset import part_file, read_games, write_games
from inarow.data.games import Games
from inarow.data.runs import Generation, History, Run, dataset_folder
from inarow.game.rules import Rules
from inarow.network.find import FindModel, find_model
from inarow.settings.schema import TrainingSettings
from inarow.support.errors import InputError
from inarow.support.files import drafting, write_whole
from inarow.support.jobs import CPU_CLOCK, Runner
from inarow.training.loop import Training
from inarow.training.sources import StoredGames


class RecordedTraining:
    """Precondition: what `run` holds already was made by the same settings, code and inputs."""

    def __init__(
        self,
        rules: Rules,
        settings: TrainingSettings,
        run: Run,
        find: FindModel = find_model,
        project: Path = Path(),
    ) -> None:
        """`project` has the stored games, for a method that learns from those."""
        source = StoredGames(rules, settings, project) if settings.dataset else None
        self._training = Training(rules, settings, run.method, run.seed, find, source)
        self.settings, self._run = self._training.settings, run
        stored = dataset_folder(settings.dataset) if settings.dataset else None
        self._dataset = project / stored if stored else run.games
        self._state_file = run.folder / "state.npz"
        self._history = History(
            method=run.method,
            seed=run.seed,
            dataset=stored,
            generations=[],
            summary=self._training.tally.summary(),
        )

    def generations(self, runner: Runner) -> Iterator[Generation]:
        """Trains, and yields every generation once it is on disk, those of earlier tries too."""
        training = self._training
        if self._state_file.exists():
            self._resume()
            yield from self._history.generations
        else:
            training.save_untrained(self._run.untrained_model)
            self._started = CPU_CLOCK(), time.perf_counter()
            yield self._record({})
            training.start(runner)
        while training.generation < training.last:
            yield self._record(training.step(runner, before_fit=self._save_state))
        self._state_file.unlink()

    def _record(self, metrics: dict[str, float]) -> Generation:
        training, number = self._training, self._training.generation
        self._history.summary = training.tally.summary()
        cpu_seconds, wall_seconds = self._elapsed()
        generation = Generation(
            number=number,
            games=self._history.summary.games,
            cpu_seconds=cpu_seconds + training.source.earlier_cpu_seconds(number),
            wall_seconds=wall_seconds,
            metrics=metrics,
            has_checkpoint=number in checkpoint_generations(training.last),
        )
        if generation.has_checkpoint:
            training.save(self._run.checkpoint(number))
        self._history.generations.append(generation)
        if number == training.last:
            write_whole(self._run.history_file, self._history.model_dump_json(indent=1).encode())
        return generation

    def _elapsed(self) -> tuple[float, float]:
        return CPU_CLOCK() - self._started[0], time.perf_counter() - self._started[1]

    def _save_state(self) -> None:
        training, elapsed = self._training, self._elapsed()
        if not self.settings.dataset:
            parts = training.source.parts(training.generation + 1)
            for part, games in zip(parts, training.waiting, strict=True):
                with drafting(part_file(self._dataset, part)) as draft:
                    write_games(training.rules, games, draft)
        history = np.frombuffer(self._history.model_dump_json().encode(), np.uint8)
        with drafting(self._state_file) as draft:
            state = {"history": history, "elapsed": np.array(elapsed), **training.learner.state()}
            np.savez(draft, allow_pickle=False, **state)

    def _resume(self) -> None:
        training = self._training
        try:
            with self._state_file.open("rb") as file:
                state = dict(np.load(file))
        except (BadZipFile, EOFError, ValueError) as error:
            raise InputError(f"{self._state_file} is damaged: delete it to start over") from error
        self._history = History.model_validate_json(state["history"].tobytes())
        training.learner.restore(state)
        cpu_seconds, wall_seconds = state["elapsed"].tolist()
        training.generation = self._history.generations[-1].number
        for number in range(1, training.generation + 1):
            training.take_in(self._read(number))
        training.waiting = self._read(training.generation + 1)
        self._started = CPU_CLOCK() - cpu_seconds, time.perf_counter() - wall_seconds

    def _read(self, generation: int) -> list[Games]:
        parts = self._training.source.parts(generation)
        return [read_games(self._training.rules, part_file(self._dataset, p)) for p in parts]


def checkpoint_generations(last: int) -> set[int]:
    """Dense at the start, where strength climbs, and at the end, where methods are compared."""
    return {round(share * last) for share in (0, 0.05, 0.12, 0.25, 0.5, 0.75, 0.9, 1)}
