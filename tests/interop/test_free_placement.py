"""Exporting and serving where a move is a cell, on a board that is not square."""

import re

import pandas as pd
import pytest

import inarow
from inarow.game.notation import format_moves
from inarow.game.rules import rules_of
from inarow.interop.export import export_model
from inarow.network.graph import board_graph
from inarow.network.model import read_card
from inarow.support.project import bundled
from inarow.tracking.answers import Answerer

GAME = "4x3k3_free"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    from inarow.network.architecture import build_network, save_model

    folder, rules = tmp_path_factory.mktemp("free"), rules_of(GAME)
    changes = {"game": GAME, "settings": {"layers": [16]}}
    card = read_card(bundled("champion/connect4")).model_copy(update=changes)
    network = build_network(rules, [16], seed=0)
    save_model(network, board_graph(rules, network.get_weights()), card, folder)
    return folder


@pytest.mark.slow
def test_the_cards_example_plays_the_networks_moves(model, tmp_path, monkeypatch, capsys):
    export_model(model, tmp_path)
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", (tmp_path / "README.md").read_text(), re.S)[1], {})
    moves = [int(line.split()[0]) for line in capsys.readouterr().out.splitlines()]
    texts = [format_moves(rules_of(GAME), moves[:ply]) for ply in range(4)]
    analyses = inarow.analyze(texts, f"net:model={model},sims=0", game=GAME)
    for move, analysis in zip(moves, analyses, strict=True):
        assert analysis.scores[move] == max(filter(None, analysis.scores))


@pytest.mark.slow
def test_a_served_move_is_a_cell(model):
    board = [0, 0, 0, 0, 2, 0, 0, 2, 1, 1, 0, 0]
    for request in ({"moves": ["a1 a2 b1 d2"]}, {"board": [board]}):
        assert Answerer(model).answer(pd.DataFrame(request), 10).move.tolist() == ["c1"]
