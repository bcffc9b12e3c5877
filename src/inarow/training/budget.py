"""Finding the counts with which a method costs a given CPU time.

The training itself still goes by counts alone, so its schedule always ends, and the same counts
repeat it to the byte. Short pilot runs estimate them. A run that then misses starts again.
"""

import json
import shutil
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from inarow.data.runs import Generation, History, Run
from inarow.settings.schema import (
    LEAST_GAMES,
    MOST_GENERATIONS,
    MinimaxGames,
    TrainingSettings,
)
from inarow.support.errors import InputError
from inarow.support.files import key_of, write_whole
from inarow.support.jobs import CPU_CLOCK

COUNTS = ("generations", "games", "steps")
TOLERANCE = 0.07  # so that any two methods agree within 15%
MOST_PILOTS, MOST_TRIES = 4, 3
LEAST_GENERATIONS = 16  # below that each shrinks, since self-play needs many rounds
FIRST_PILOT_WORK = 0.8  # in generations of the method's own size
PILOT_SHARE, LEAST_PILOT = 0.1, 4  # of the generations

Report = Callable[[Generation], object]
Train = Callable[..., History]  # `loop.train`, with all but the settings, the run and `report`
Track = Callable[[TrainingSettings], AbstractContextManager[Report]]


class OffBudgetError(InputError):
    """Ends a run that is of no use but for its cost."""


def train_to_budget(
    settings: TrainingSettings, run: Run, seconds: float, stored: float, train: Train, track: Track
) -> TrainingSettings:
    """Returns the settings that it came to. `stored` is what the method's dataset has cost."""
    if stored >= seconds:
        raise InputError(f"minimax's games took {stored:,.0f} CPU seconds: raise cpu_seconds")
    note = run.project / f"counts-{key_of(run.method, settings.model_dump(), seconds)}.json"
    if not note.exists():
        work = FIRST_PILOT_WORK
        for _ in range(MOST_PILOTS):  # a small generation says little about a large one
            factor = (seconds - stored) / _pilot(resized(settings, work), run, train)
            work *= factor
            if abs(factor - 1) < 3 * TOLERANCE:
                break
        write_whole(note, json.dumps([work, 1]).encode())
    while True:
        work, tries = json.loads(note.read_bytes())
        counted = resized(settings, work)
        try:
            with track(counted) as report:
                cost = train(counted, run, report).generations[-1].cpu_seconds
                work *= (seconds - stored) / (cost - stored)
                is_off = abs(cost / seconds - 1) > TOLERANCE and resized(settings, work) != counted
                if is_off and tries < MOST_TRIES:
                    raise OffBudgetError(
                        f"{run.method} took {cost:,.1f} CPU seconds, and not {seconds:,g}, "
                        "so it trains again with other counts"
                    )
            return counted
        except OffBudgetError as error:
            print(f"{error}.", file=sys.stderr)
            with TemporaryDirectory(dir=run.project) as discarded:  # so that it goes all at once
                shutil.move(run.folder, discarded)
            write_whole(note, json.dumps([work, tries + 1]).encode())


def resized(settings: TrainingSettings, work: float) -> TrainingSettings:
    """With as much work as that many generations of its own size, and games and steps in step."""
    used = counts_of(settings)
    least = LEAST_GAMES / settings.games if "games" in used else 1 / settings.steps
    generations = max(1, min(max(round(work), LEAST_GENERATIONS), round(work / least)))
    generations = min(generations, MOST_GENERATIONS)
    size = max(work / generations, least)
    sizes = {key: max(1, round(size * count)) for key, count in used.items()}
    return settings.model_copy(update=sizes | {"generations": generations})


def counts_of(settings: TrainingSettings) -> dict[str, int]:
    """Those that have any effect on the method."""
    used = settings.in_use(MinimaxGames())
    return {key: used[key] for key in COUNTS if key in used}


def _pilot(settings: TrainingSettings, run: Run, train: Train) -> float:
    """The CPU seconds that the whole training would take, by its first generations."""
    last, clock = max(LEAST_PILOT, round(PILOT_SHARE * settings.generations)), []

    def report(generation: Generation) -> None:
        clock.append(CPU_CLOCK())
        if generation.number == last:
            raise OffBudgetError

    # The first generation sets TensorFlow up, and the last plays no games, so neither counts.
    longer = settings.model_copy(update={"generations": max(settings.generations, last + 1)})
    with TemporaryDirectory() as folder, suppress(OffBudgetError):
        train(longer, Run(Path(folder), run.method, run.seed), report, checkpoints=[])
    return settings.generations * (clock[last] - clock[1]) / (last - 1)
