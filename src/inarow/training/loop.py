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
from functools import partial
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from inarow.data.dataset import Tally, part_file, read_games, write_games
from inarow.data.games import Games
from inarow.data.runs import Generation, History, Origin, Run, dataset_folder
from inarow.evaluation.arena import Match
from inarow.game.rules import Rules, name_of
from inarow.network import features
from inarow.network.model import CARD, Card, FindModel, Model, Parent, find_model, read_card
from inarow.players.factory import make_player
from inarow.players.net import net_player
from inarow.settings.schema import TrainingSettings
from inarow.support.errors import InputError
from inarow.support.files import drafting, write_whole
from inarow.support.jobs import CPU_CLOCK, Job, Runner, progress_bar, run_in_threads
from inarow.support.tables import join_rows
from inarow.training.examples import win_shares
from inarow.training.learner import Learner, make_learner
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
        for generation in (history := run.history()).generations:
            report(generation)
        return history

    parent = find(rules, settings.init_from) if settings.init_from else None
    if source is None and settings.dataset:
        source = StoredGames(rules, settings, datasets)
    source = source or PlayedGames(rules, settings, run.seed, find)
    settings = _continuing(settings, read_card(parent)) if parent else settings
    learner = make_learner(rules, settings, run.seed)
    seen, clock = _GamesSeen(rules), _Clock()
    history = History(
        method=run.method,
        seed=run.seed,
        dataset=dataset_folder(settings.dataset) if settings.dataset else None,
        origin=origin,
        generations=[],
        summary=seen.tally.summary(),
    )

    def save(folder: Path, number: int, parent: Path | None) -> None:
        learner.save(_card(rules, settings, run, number, seen, parent), folder)

    def fit(games: list[Games], number: int, last: int) -> dict[str, float]:
        return seen.add(games, learner) | learner.fit(number, last)

    if resumable and not run.state_file.exists():
        save(run.untrained_model, 0, None)
    if parent:
        learner.start_from(parent)
    # Compiles the kernels before the clock starts, or the first method would pay for that.
    Tally(rules).add(source.warm_up(learner.player))

    games: list[Games] = []  # the shards that the next fit learns from
    if run.state_file.exists():
        history, games = _resume(rules, run, datasets, source, learner, seen, clock)
        for generation in history.generations:
            report(generation)

    number, last = len(history.generations), settings.generations
    playing_seconds, saved = 0.0, shares_reached(checkpoints, number - 1, last)
    title = f"{run.method}, seed {run.seed}"
    with progress_bar(title, last, "generations", max(0, number - 1), resumable) as bar:
        while number <= last:
            # Generation 0 only plays, and the last only fits.
            with clock.running():
                fitting, storing, playing = [], [], []
                if number > 0:
                    fitted = partial(fit, games, number, last)
                    fitting = [Job(f"fit generation {number}", fitted, repeatable=False)]
                if number < last:
                    playing = source.jobs(number + 1, learner.player)
                if number > 0 and resumable:
                    state = _state(learner, history, clock)
                    work = partial(_store, rules, run, source.parts(number), games, history, state)
                    storing = [Job(f"store generation {number}", work)]
                results = list(runner([*fitting, *playing, *storing]))
            metrics = results[0] if fitting else {}
            games = results[len(fitting) :][: len(playing)]

            spent = clock.cpu + source.earlier_cpu_seconds(number)
            reached = shares_reached(checkpoints, number, last)
            if cpu_seconds and number < last:
                reached = sum(share < 1 and share * cpu_seconds <= spent for share in checkpoints)
            if has_checkpoint := reached > saved or number == last:
                saved = reached
                save(run.checkpoint(number), number, parent)
                metrics[STRENGTH] = _strength(rules, run.checkpoint(number))

            history.summary = seen.tally.summary()
            history.generations.append(
                Generation(
                    number=number,
                    games=history.summary.games,
                    # Generation 0 is the network before any work was done for it.
                    cpu_seconds=number and spent,
                    wall_seconds=number and clock.wall,
                    metrics=metrics,
                    has_checkpoint=has_checkpoint,
                )
            )
            report(history.generations[-1])
            bar.update(number - bar.n)

            if number == 0:
                playing_seconds = spent
            if cpu_seconds and number < last:
                last = last_within(cpu_seconds, history.generations, playing_seconds)
            number += 1

    write_whole(run.history_file, history.model_dump_json(indent=1).encode())
    run.state_file.unlink(missing_ok=True)
    return history


def check_resumable(run: Run, settings: TrainingSettings) -> None:
    """Its layers may be a parent's, so only the other settings must be the same."""
    if (run.untrained_model / CARD).exists():
        earlier = TrainingSettings(**read_card(run.untrained_model).settings)
        if settings != earlier.model_copy(
            update={"layers": settings.layers} if settings.init_from else {}
        ):
            raise InputError(
                f"{run.folder} holds a training with other settings: choose another folder"
            )


def shares_reached(shares: Sequence[float], generation: int, last: int) -> int:
    return sum(round(share * last) <= generation for share in shares)


def last_within(budget: float, done: list[Generation], playing: float) -> int:
    """The generation that ends nearest to the budget. `playing` is what one's games cost.

    The learning rate falls towards the last generation, so this is estimated anew after each.
    """
    if len(done) == 1:  # until the first fit, guess that it costs as much as its games
        spent, step = playing, 2 * playing
    else:
        spent = done[-1].cpu_seconds
        step = spent - (done[-2].cpu_seconds or playing)
    # The last generation plays no games, so it costs only its fit.
    return done[-1].number + max(1, round((budget - spent + playing) / max(step, 1e-3)))


@dataclass
class _Clock:
    cpu: float = 0.0
    wall: float = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        cpu, wall = CPU_CLOCK(), time.perf_counter()
        yield
        self.cpu += CPU_CLOCK() - cpu
        self.wall += time.perf_counter() - wall


class _GamesSeen:
    """The count and the hash of all games that the learner has been given."""

    def __init__(self, rules: Rules) -> None:
        self.tally, self.hash = Tally(rules), hashlib.sha256()

    def add(self, shards: Sequence[Games], learner: Learner) -> dict[str, float]:
        if not shards:  # a stored dataset can have fewer parts than there are generations
            return {}
        games = join_rows(shards)
        for field in games:
            self.hash.update(field.tobytes())
        learner.take_in(games)
        return self.tally.add(games) | win_shares(games)


def _continuing(settings: TrainingSettings, parent: Card) -> TrainingSettings:
    if not parent.settings:
        raise InputError(f"{settings.init_from} was trained outside inarow, so it can only play")
    # The architecture is never taken from the card, or a downloaded model could name code to run.
    for key in ("learner", "architecture"):
        theirs = parent.settings.get(key, TrainingSettings.model_fields[key].default)
        if theirs != getattr(settings, key):
            wanted = json.dumps(theirs)
            raise InputError(f"to start from {settings.init_from}, set {key} to {wanted}")
    return settings.model_copy(update={"layers": parent.settings["layers"]})


def _card(
    rules: Rules,
    settings: TrainingSettings,
    run: Run,
    generation: int,
    seen: _GamesSeen,
    parent: Path | None,
) -> Card:
    source = str(settings.init_from)
    return Card(
        game=name_of(rules),
        features=features.VERSION,
        method=run.method,
        seed=run.seed,
        generation=generation,
        games=seen.tally.summary().games,
        games_sha256=seen.hash.hexdigest(),
        parent=Parent(source=source, sha256=read_card(parent).sha256) if parent else None,
        settings=settings.model_dump(),
    )


def _strength(rules: Rules, model: Path) -> float:
    """A rough score with no search, which takes hundredths of a second."""
    players = net_player(Model(model, rules), 0), make_player(rules, STRENGTH_OPPONENT)
    games = 200 if rules.cells < 100 else 20
    (job,) = Match(rules, *players, games, min(4, rules.cells // 4), 0).jobs("strength", games)
    return float(job.work().scores().mean())


def _state(learner: Learner, history: History, clock: _Clock) -> dict[str, NDArray]:
    """A copy of all that the stored games would not bring back."""
    text = np.frombuffer(history.model_dump_json().encode(), np.uint8)
    return {"history": text, "elapsed": np.array([clock.cpu, clock.wall]), **learner.state()}


def _store(
    rules: Rules,
    run: Run,
    parts: range,
    games: list[Games],
    history: History,
    state: dict[str, NDArray],
) -> None:
    """Writes a generation's games, and then the state from which it can be fitted again."""
    if not history.dataset:
        for part, shard in zip(parts, games, strict=True):
            with drafting(part_file(run.games, part)) as draft:
                write_games(rules, shard, draft)
    with drafting(run.state_file) as draft:
        np.savez(draft, allow_pickle=False, **state)


def _resume(
    rules: Rules,
    run: Run,
    datasets: Path,
    source: Source,
    learner: Learner,
    seen: _GamesSeen,
    clock: _Clock,
) -> tuple[History, list[Games]]:
    """Restores the last three, and gives the history and the games that wait for their fit."""
    try:
        with run.state_file.open("rb") as file:
            state = dict(np.load(file))
    except (BadZipFile, EOFError, ValueError) as error:
        raise InputError(f"{run.state_file} is damaged: delete it to start over") from error
    history = History.model_validate_json(state["history"].tobytes())
    learner.restore(state)
    clock.cpu, clock.wall = state["elapsed"].tolist()
    dataset = datasets / history.dataset if history.dataset else run.games

    def read(generation: int) -> list[Games]:
        return [read_games(rules, part_file(dataset, part)) for part in source.parts(generation)]

    for generation in history.generations[1:]:
        seen.add(read(generation.number), learner)
    return history, read(len(history.generations))
