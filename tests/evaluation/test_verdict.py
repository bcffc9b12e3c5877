"""The verdict, the plain ratings and the report, on evaluations that are made up."""

import json
import re

import numpy as np
import pytest
from matplotlib.figure import Figure

from inarow.data.dataset import Tally
from inarow.evaluation.arena import Pairs, match_result
from inarow.evaluation.outputs import headline_metrics
from inarow.evaluation.results import (
    MODES,
    REPORT,
    Evaluation,
    Meeting,
    MethodFindings,
    Point,
    Rating,
    entrant,
)
from inarow.evaluation.standing import plain_rating
from inarow.evaluation.verdict import cautions, verdict, verdict_text
from inarow.game.rules import CONNECT_FOUR
from inarow.report.figures import label_axes, save
from inarow.report.page import write_report
from inarow.settings.schema import EvaluationSettings, ExamSettings

LADDER = ["random", "basic", "minimax:depth=4", "minimax:depth=6"]


def result(*by_seed, size=200):
    def pairs(score):
        outcomes = np.where(np.arange(size) < round(score * size), 1, -1).repeat(2).reshape(-1, 2)
        return Pairs(np.arange(2 * size).reshape(size, 2, 1), outcomes)

    return match_result(*map(pairs, by_seed))


def evaluation_of(costs=None, ladder=(1, 0.9, 0.8, 0.7), control=0.9, size=200, **duels):
    """Each method has 60 generations, and the same scores against the ladder and its control."""
    costs = costs or dict.fromkeys(sorted({*"".join(duels)}) or "a", 100)
    scores = {"mistake_rate": None, "mistake_interval": None, "score": 0, "score_interval": (0, 1)}
    methods = {
        name: MethodFindings(
            curve=[Point(generation=60, games=1000, cpu_seconds=cost, **scores)],
            exam=None,
            games=Tally(CONNECT_FOUR).summary(),
            against_untrained=dict.fromkeys(MODES, result(control, size=size)),
        )
        for name, cost in costs.items()
    }
    entrants = [entrant(name, mode) for name in methods for mode in MODES]
    meetings = [
        Meeting(a=a, b=b, result=result(score, size=size))
        for a in entrants
        for b, score in zip(LADDER, ladder, strict=True)
    ] + [
        Meeting(a=entrant(a, mode), b=entrant(b, mode), result=result(*by_seed))
        for (a, b), by_seed in duels.items()
        for mode in MODES
    ]
    return Evaluation(
        game="connect4",
        seeds=[1],
        settings=EvaluationSettings(),
        methods=methods,
        meetings=meetings,
        ratings={n: Rating(elo=i, interval=(i - 1, None)) for i, n in enumerate(LADDER + entrants)},
    )


def test_a_winner_must_beat_every_other_method():
    found = verdict(evaluation_of(ab=[0.5], ac=[0.2], bc=[0.3]))
    assert found.winner == "c"
    assert found.evidence[0].startswith("a and b are too close to call")
    assert found.evidence[1].startswith("c beats a: c scores 80.0% (")


@pytest.mark.parametrize(
    ("scores", "rivals"),
    [
        ({"ab": [0.53], "ac": [0.9], "bc": [0.9]}, "a and b"),
        ({"ab": [0.9], "ac": [0.5], "bc": [0.9]}, "a and c"),
        ({"ab": [0.9], "ac": [0.1], "bc": [0.9]}, "a, b and c"),
    ],
)
def test_otherwise_it_is_too_close_to_call(scores, rivals):
    found = verdict(evaluation_of(**scores))
    assert found.winner is None
    assert found.headline.endswith(f"too close to call between {rivals}.")


def test_seeds_that_disagree_undo_a_clear_win():
    assert verdict(evaluation_of(ab=[0.65, 0.65, 0.65])).winner == "a"
    assert verdict(evaluation_of(ab=[0.45, 0.65, 0.85])).winner is None


@pytest.mark.parametrize(
    ("cost", "start"),
    [
        (114, "At equal CPU time, b trains the strongest player."),
        (116, "The costs differ: b took 16% more CPU time than a. Of the finished models, b is"),
        (600, "The costs differ: b took 6.0 times the CPU time of a. Of the finished models, b is"),
    ],
)
def test_only_costs_within_15_percent_are_called_equal(cost, start):
    text = verdict_text(evaluation_of({"a": 100, "b": cost}, ab=[0.2]))
    assert text.startswith(start)
    assert f"after {cost} CPU seconds of training against 100" in text
    assert ("For an answer at equal cost" in text) == (cost > 115)


def test_format_1_keeps_its_duels_but_names_no_winner_from_them():
    stopped = {"a": "a", "b": "b", "mode": "search", "cpu_seconds": 10, "result": result(0.9)}
    stored = evaluation_of(ab=[0.2]).model_dump(exclude={"stopped_duels"})
    evaluation = Evaluation.model_validate(stored | {"format": 1, "duels": [stopped]})
    assert [(d.cpu_seconds, d.result.score) for d in evaluation.stopped_duels] == [(10, 0.9)]
    assert verdict(evaluation).winner == "b"


def test_the_advice_gives_a_budget_near_the_usual_cost():
    evaluation = evaluation_of({"a": 50, "b": 123, "c": 300}, ab=[0.2], ac=[0.2], bc=[0.2])
    (advice,) = cautions(evaluation)
    assert "set `cpu_seconds: 120` in params.yaml" in advice


def test_another_winner_with_no_search_is_named():
    evaluation = evaluation_of(ab=[0.8])
    evaluation.meetings[-1].result = result(0.2)
    assert verdict(evaluation).winner == "a"
    assert cautions(evaluation) == ["With no search, b is the strongest."]


@pytest.mark.parametrize(
    ("ladder", "rating"),
    [
        ((1, 0.9, 0.7, 0.3), "between minimax at depths 4 and 6"),
        ((1, 0.9, 0.2, 0.1), "between basic and minimax at depth 4"),
        ((1, 0.9, 0.52, 0.3), "about level with minimax at depth 4"),
        ((1, 0.9, 0.8, 0.7), "above minimax at depth 6, the strongest opponent"),
        ((0.2, 0, 0, 0), "below random, the weakest opponent"),
    ],
)
def test_a_lone_method_gets_a_plain_rating(ladder, rating):
    evaluation = evaluation_of(ladder=ladder)
    assert plain_rating(evaluation, "a", "search") == rating
    assert verdict(evaluation).headline.endswith(f"With search it rates {rating}.")
    assert headline_metrics(evaluation, "a")["rating_alone"] == rating


def test_a_model_that_learnt_nothing_is_called_that_everywhere(tmp_path):
    evaluation = evaluation_of(ladder=(0.9, 0.3, 0, 0), control=0.52)
    sentence = (
        "a (alone) is no better than its untrained control (it scores 52% in 400 games) "
        "or the rule player basic (it scores 30% in 400 games)."
    )
    write_report(evaluation, tmp_path)
    assert sentence in verdict_text(evaluation)
    assert sentence in (tmp_path / REPORT).read_text("utf-8")
    assert headline_metrics(evaluation, "a")["no_better_than_alone"] == "untrained, basic"


def test_a_good_model_is_not_called_bad_even_after_few_games():
    assert cautions(evaluation_of()) == []
    few = evaluation_of(ladder=(1, 1, 1, 1), control=1, size=2)
    assert cautions(few)[0].startswith("a (with search) is not clearly better than its untrained")
    assert "no_better" not in json.dumps(headline_metrics(few, "a"))


def test_the_report_says_what_was_compared(tmp_path):
    evaluation = evaluation_of(ab=[0.8])
    evaluation.commit = "e" * 40 + "-dirty"
    for found, optimizer in zip(evaluation.methods.values(), ("adam", "muon"), strict=True):
        found.settings, found.commits = {"optimizer": optimizer, "steps": 7}, ["c" * 40]
    evaluation.methods["b"].settings |= {"teacher": "basic"}
    write_report(evaluation, tmp_path, "quick", ExamSettings())
    page = (tmp_path / REPORT).read_text("utf-8")
    text = " ".join(re.sub(r"<[^>]*>", " ", page).split())
    assert "The preset is quick . Evaluated at commit eeeeeeeeeeee with uncommitted changes" in text
    assert "b was trained at commit cccccccccccc ." in text
    assert "setting a b teacher null basic optimizer adam muon All settings" in text
    assert "steps 7 7" in text and "evaluation.verdict_games 600" in text
    assert "Elo, 100 simulations Elo, no search" in text
    assert "1,161 687 or more" in text  # 400 to 0 against random
    assert (tmp_path / "reports/figures/ratings.svg").read_text().startswith("<?xml")


@pytest.mark.parametrize(("most", "labels"), [(1, {"0.2", "1"}), (10**6, {"200k", "1M"})])
def test_axes_never_count_in_thousandths_and_an_svg_is_repeatable(most, labels, tmp_path):
    for name in "ab":
        axes = Figure().subplots()
        axes.plot([0, most], [0, 1])
        label_axes(axes, "cpu_seconds")
        save(axes.figure, tmp_path / f"{name}.png")
    assert labels <= {label.get_text() for label in axes.get_xticklabels()}
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
