"""The one training loop: play, store, fit, checkpoint, report.

A generation is fitted while the next one's games are played, by the learner as it stood before the
fit. That keeps every core busy, and the result does not depend on how many there are.
"""

import hashlib
import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from inarow.data.dataset import Tally, part_file, read_games, write_games
from inarow.data.games import Games
from inarow.data.runs import Generation, History, Origin, Run, dataset_folder
from inarow.evaluation.arena import Match
from inarow.game.rules import Rules, name_of
from inarow.network import features
from inarow.network.model import CARD, Card, FindModel, Model, Parent, find_model, read_card
from inarow.players.factory import make_player
from inarow.players.net import net_player
from inarow.settings.schema import SHAPE, TrainingSettings
from inarow.support.errors import InputError
from inarow.support.files import drafting, write_whole
from inarow.support.jobs import CPU_CLOCK, Job, Runner, progress_bar, run_in_threads
from inarow.support.tables import join_rows
from inarow.training.examples import win_shares
from inarow.training.learner import make_learner
from inarow.training.sources import PlayedGames, Source, StoredGames

# Shares of the run: dense at the start, where strength climbs, and at the end, where methods meet.
CHECKPOINTS = (0, 0.05, 0.12, 0.25, 0.5, 0.75, 0.9, 1)
STRENGTH_OPPONENT = "minimax:depth=2"
STRENGTH = "strength/policy_score_against_minimax_depth_2"


def train(
    rules: Rules,
    settings: TrainingSettings,
    run: Run,
    runner: Runner = run_in_threads,
    report: Callable[[Generation], object] = id,
    *,
    find: FindModel = find_model,
    datasets: Path = Path(),
    source: Source | None = None,
    origin: Origin | None = None,
    cpu_seconds: float | None = None,
    checkpoints: Sequence[float] = CHECKPOINTS,
    resumable: bool = True,
) -> History:
    """Trains into `run`'s folder, going on from what the same settings and code left there.

    `report` gets every generation, those of earlier tries too, and its time is not counted. A
    method's `dataset` is read below `datasets`, unless `source` gives the games. With
    `cpu_seconds`, there are as many generations as fit into that time. A run that need not be
    `resumable`, such as a sweep's trial, stores no games and shows no progress.
    """
    check_resumable(run, settings)
    if run.history_file.exists():
        for generation in run.history().generations:
            report(generation)
        return run.history()
    if source is None and settings.dataset:
        source = StoredGames(rules, settings, datasets)
    source = source or PlayedGames(rules, settings, run.seed, find)
    training = _Training(rules, settings, run, source, find, origin)
    learner, history = training.learner, training.history
    schedule = _Schedule(settings.generations, cpu_seconds, checkpoints)

    if run.state_file.exists():
        games = training.resume(datasets)
    else:
        with training.clock():
            games = list(runner(source.jobs(1, learner.player)))
        training.record(0, {}, has_checkpoint=0 in checkpoints)
        schedule.fit_to_budget(history.generations, first_games=training.cpu_seconds(0))
    for generation in history.generations:
        report(generation)

    number, title = history.generations[-1].number, f"{run.method}, seed {run.seed}"
    with progress_bar(title, schedule.last, "generations", number, shown=resumable) as bar:
        while (number := number + 1) <= schedule.last:
            # Play the next generation's games, store this one's and fit to them, side by side.
            with training.clock():
                play = source.jobs(number + 1, learner.player) if number < schedule.last else []
                store = [training.store_job(number, games)] if resumable else []
                fit = training.fit_job(number, schedule.last, games)
                metrics, *results = runner([fit, *play, *store])
            games = results[: len(play)]

            is_due = schedule.has_checkpoint(history.generations, training.cpu_seconds(number))
            report(training.record(number, metrics, has_checkpoint=is_due))
            schedule.fit_to_budget(history.generations)
            bar.update()

    write_whole(run.history_file, history.model_dump_json(indent=1).encode())
    run.state_file.unlink(missing_ok=True)
    return history


def check_resumable(run: Run, settings: TrainingSettings) -> None:
    """Its network may be a parent's, so only the other settings must be the same."""
    if (run.untrained_model / CARD).exists():
        earlier = TrainingSettings(**read_card(run.untrained_model).settings)
        shape = settings.model_dump(include=set(SHAPE) if settings.init_from else set())
        if settings != earlier.model_copy(update=shape):
            raise InputError(
                f"{run.folder} holds a training with other settings: choose another folder"
            )


@dataclass
class _Schedule:
    """When the run ends, and which generations get a checkpoint."""

    last: int
    budget: float | None  # CPU seconds, which move `last`
    shares: Sequence[float]
    _playing: float = 0.0  # the CPU seconds of one generation's games

    def has_checkpoint(self, done: list[Generation], spent: float) -> bool:
        """Of the generation after those `done`, which ends at that CPU time."""
        number = len(done)
        if self.budget:
            is_due = (done[-1].cpu_seconds < share * self.budget <= spent for share in self.shares)
        else:
            is_due = (round(share * self.last) == number for share in self.shares)
        return number == self.last or any(is_due)

    def fit_to_budget(self, done: list[Generation], first_games: float | None = None) -> None:
        """The learning rate falls towards the last generation, so that is estimated after each."""
        if not self.budget or (first_games is None and done[-1].number == self.last):
            return
        if first_games is not None:  # until the first fit, guess that it costs as much
            self._playing = spent = first_games
            step = 2 * first_games
        else:
            spent = done[-1].cpu_seconds
            step = spent - (done[-2].cpu_seconds or self._playing)
        # The last generation plays no games, so it costs only its fit.
        left = (self.budget - spent + self._playing) / max(step, 1e-3)
        self.last = done[-1].number + max(1, round(left))


class _Training:
    """The learner, the games that it has seen and the time that they took."""

    def __init__(
        self,
        rules: Rules,
        settings: TrainingSettings,
        run: Run,
        source: Source,
        find: FindModel,
        origin: Origin | None,
    ) -> None:
        parent = find(rules, settings.init_from) if settings.init_from else None
        self._settings = _continuing(settings, read_card(parent)) if parent else settings
        self._rules, self._run, self._source = rules, run, source
        self._tally, self._games_hash = Tally(rules), hashlib.sha256()
        self._elapsed = np.zeros(2)  # CPU and wall seconds
        self.learner = make_learner(rules, self._settings, run.seed)
        self.history = History(
            method=run.method,
            seed=run.seed,
            dataset=dataset_folder(settings.stored_games) if settings.stored_games else None,
            origin=origin,
            generations=[],
            summary=self._tally.summary(),
        )
        self._parent: Parent | None = None
        self._save(run.untrained_model, 0)
        if parent:
            self._parent = Parent(source=str(settings.init_from), sha256=read_card(parent).sha256)
            self.learner.start_from(parent)
        # Compiles the kernels before the clock starts, or the first method would pay for that.
        Tally(rules).add(source.warm_up(self.learner.player))

    @contextmanager
    def clock(self) -> Iterator[None]:
        start = np.array([CPU_CLOCK(), time.perf_counter()])
        yield
        self._elapsed += np.array([CPU_CLOCK(), time.perf_counter()]) - start

    def cpu_seconds(self, generation: int) -> float:
        return float(self._elapsed[0]) + self._source.earlier_cpu_seconds(generation)

    def fit_job(self, generation: int, last: int, games: list[Games]) -> Job:
        def fit() -> dict[str, float]:
            return self._take_in(games) | self.learner.fit(generation, last)

        return Job(f"fit generation {generation}", fit, repeatable=False)

    def store_job(self, generation: int, games: list[Games]) -> Job:
        """Writes a generation's games, and then the state from which it can be fitted again."""
        history = np.frombuffer(self.history.model_dump_json().encode(), np.uint8)
        state: Any = self.learner.state() | {"history": history, "elapsed": self._elapsed.copy()}

        def store() -> None:
            if not self.history.dataset:
                for part, shard in zip(self._source.parts(generation), games, strict=True):
                    with drafting(part_file(self._run.games, part)) as draft:
                        write_games(self._rules, shard, draft)
            with drafting(self._run.state_file) as draft:
                np.savez(draft, allow_pickle=False, **state)

        return Job(f"store generation {generation}", store)

    def record(self, number: int, metrics: dict[str, float], has_checkpoint: bool) -> Generation:
        """Adds the generation to the history, once any checkpoint is saved and roughly scored."""
        if has_checkpoint:
            self._save(self._run.checkpoint(number), number)
            metrics |= {STRENGTH: _strength(self._rules, self._run.checkpoint(number))}
        self.history.summary = self._tally.summary()
        generation = Generation(
            number=number,
            games=self.history.summary.games,
            # Generation 0 is the network before any work was done for it.
            cpu_seconds=self.cpu_seconds(number) if number else 0,
            wall_seconds=self._elapsed[1] if number else 0,
            metrics=metrics,
            has_checkpoint=has_checkpoint,
        )
        self.history.generations.append(generation)
        return generation

    def resume(self, datasets: Path) -> list[Games]:
        """Goes back to the stored state, and gives the games that wait for their fit."""
        try:
            with self._run.state_file.open("rb") as file:
                state = dict(np.load(file))
        except (BadZipFile, EOFError, ValueError) as error:
            damaged = self._run.state_file
            raise InputError(f"{damaged} is damaged: delete it to start over") from error
        stored = History.model_validate_json(state["history"].tobytes())
        self.history.generations, self._elapsed = stored.generations, state["elapsed"]
        self.learner.restore(state)
        dataset = datasets / stored.dataset if stored.dataset else self._run.games

        def read(generation: int) -> list[Games]:
            parts = self._source.parts(generation)
            return [read_games(self._rules, part_file(dataset, part)) for part in parts]

        for generation in stored.generations[1:]:
            self._take_in(read(generation.number))
        return read(len(stored.generations))

    def _take_in(self, shards: Sequence[Games]) -> dict[str, float]:
        if not shards:  # a stored dataset can have fewer parts than there are generations
            return {}
        games = join_rows(shards)
        for field in games:
            self._games_hash.update(field.tobytes())
        self.learner.take_in(games)
        return self._tally.add(games) | win_shares(games)

    def _save(self, folder: Path, generation: int) -> None:
        card = Card(
            game=name_of(self._rules),
            features=features.VERSION,
            method=self._run.method,
            seed=self._run.seed,
            generation=generation,
            games=self._tally.summary().games,
            games_sha256=self._games_hash.hexdigest(),
            parent=self._parent,
            settings=self._settings.model_dump(),
        )
        self.learner.save(card, folder)


def _continuing(settings: TrainingSettings, parent: Card) -> TrainingSettings:
    if not parent.settings:
        raise InputError(f"{settings.init_from} was trained outside inarow, so it can only play")
    # The architecture is never taken from the card, or a downloaded model could name code to run.
    defaults = TrainingSettings.model_fields
    for key in ("learner", "architecture"):
        theirs = parent.settings.get(key, defaults[key].default)
        if theirs != getattr(settings, key):
            wanted = json.dumps(theirs)
            raise InputError(f"to start from {settings.init_from}, set {key} to {wanted}")
    shape = {key: parent.settings.get(key, defaults[key].default) for key in SHAPE}
    return settings.model_copy(update=shape)


def _strength(rules: Rules, model: Path) -> float:
    """A rough score with no search, which takes hundredths of a second."""
    players = net_player(Model(model, rules), 0), make_player(rules, STRENGTH_OPPONENT)
    games = 200 if rules.cells < 100 else 20
    (job,) = Match(rules, *players, games, min(4, rules.cells // 4), 0).jobs("strength", games)
    return float(job.work().scores().mean())
