from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from inarow.data.dataset import Tally
from inarow.data.runs import Generation, History, Run
from inarow.evaluation.arena import Pairs, match_result
from inarow.evaluation.comparison import checkpoints_at
from inarow.evaluation.results import Duel
from inarow.evaluation.verdict import verdict
from inarow.game.rules import CONNECT_FOUR


def pairs(score, size=200):
    outcomes = np.where(np.arange(size) < score * size, 1, -1).repeat(2).reshape(-1, 2)
    return Pairs(np.arange(2 * size).reshape(size, 2, 1), outcomes)


def judge(**scores):
    duels = [
        Duel(a=a, b=b, mode="search", cpu_seconds=10, result=match_result(*map(pairs, by_seed)))
        for (a, b), by_seed in scores.items()
    ]
    return verdict(SimpleNamespace(methods=dict.fromkeys(sorted({*"".join(scores)})), duels=duels))


def test_a_winner_must_beat_every_other_method():
    result = judge(ab=[0.5], ac=[0.2], bc=[0.3])
    assert result.winner == "c"
    assert result.evidence[0].startswith("a and b are too close to call")
    assert result.evidence[1].startswith("c beats a: c scores 80.0% (")


@pytest.mark.parametrize(
    ("scores", "rivals"),
    [
        ({"ab": [0.53], "ac": [0.9], "bc": [0.9]}, "a and b"),
        ({"ab": [0.9], "ac": [0.5], "bc": [0.9]}, "a and c"),
        ({"ab": [0.9], "ac": [0.1], "bc": [0.9]}, "a, b and c"),
    ],
)
def test_otherwise_it_is_too_close_to_call(scores, rivals):
    result = judge(**scores)
    assert result.winner is None
    assert result.headline.endswith(f"too close to call between {rivals}.")


def test_seeds_that_disagree_undo_a_clear_win():
    assert judge(ab=[0.65, 0.65, 0.65]).winner == "a"
    assert judge(ab=[0.45, 0.65, 0.85]).winner is None


def test_a_duel_mixes_checkpoints_to_meet_the_cpu_time(tmp_path):
    run = Run(tmp_path, "method", 1)
    generations = [
        Generation(
            number=n, games=0, cpu_seconds=10 * n, wall_seconds=0, metrics={}, has_checkpoint=n != 1
        )
        for n in range(4)
    ]
    run.folder.mkdir(parents=True)
    run.history_file.write_text(
        History(
            method="method", seed=1, generations=generations, summary=Tally(CONNECT_FOUR).summary()
        ).model_dump_json()
    )
    for seconds in (0, 6, 23, 30):
        numbers = [int(Path(folder).name) for folder in checkpoints_at(run, seconds, 10)]
        assert 10 * np.mean(numbers) == pytest.approx(seconds)
        assert 1 not in numbers
