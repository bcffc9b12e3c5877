"""Boards small enough to count and to solve in full."""

from pathlib import Path

import numpy as np
import pytest

from inarow.data.runs import Run
from inarow.game.notation import position_after
from inarow.game.positions import ONGOING, after, empty_boards, legal_moves, states
from inarow.game.rules import rules_of
from inarow.network.model import Model
from inarow.players.classic import PerfectPlayer
from inarow.players.net import net_player
from inarow.settings.params import read_yaml, settings_of
from inarow.training.loop import train

TICTACTOE = rules_of("tictactoe")


def plies(rules):
    """After each number of moves, the position of every game that lasts so long."""
    positions = empty_boards(1, rules)
    while len(positions):
        yield positions
        positions = positions[states(rules, positions) == ONGOING]
        rows, moves = np.nonzero(legal_moves(rules, positions))
        positions = after(rules, positions[rows], moves.copy())


def test_tictactoe_has_255168_games_and_5478_positions():
    positions = np.concatenate(list(plies(TICTACTOE)))
    assert (states(TICTACTOE, positions) != ONGOING).sum() == 255_168
    assert len(np.unique(positions, axis=0)) == 5_478


@pytest.mark.parametrize("game", ["tictactoe", "4x3k3", "3x4k4"])
def test_the_solver_agrees_with_full_minimax_over_openspiel(game, peer_game):
    rules, found = rules_of(game), {}

    def scores_of(state):
        if str(state) not in found:
            scores = np.full(rules.moves, np.nan)
            for move in state.legal_actions():
                child = state.child(move)
                win = (rules.cells + 2 - len(child.history())) // 2
                over = child.is_terminal()
                scores[move] = win * any(child.returns()) if over else -np.nanmax(scores_of(child))
            found[str(state)] = position_after(rules, state.history()), scores
        return found[str(state)][1]

    scores_of(peer_game(rules).new_initial_state())
    positions, expected = map(np.array, zip(*found.values(), strict=True))
    np.testing.assert_array_equal(PerfectPlayer(rules).scores(positions), expected)
    np.testing.assert_array_equal(PerfectPlayer(rules, False).scores(positions), np.sign(expected))


@pytest.mark.slow
def test_self_play_learns_tictactoe_with_no_mistake_in_any_position(tmp_path):
    """With the repository's own settings. The network alone shows that it is not all search."""
    params = read_yaml(Path(__file__).parents[2] / "params.yaml")
    settings = settings_of(params | {"game": "tictactoe"})
    run = Run(tmp_path, "self_play", 1)
    train(TICTACTOE, settings.methods["self_play"], run)

    positions = np.unique(np.concatenate(list(plies(TICTACTOE))), axis=0)
    positions = positions[states(TICTACTOE, positions) == ONGOING]
    outcomes, rows = PerfectPlayer(TICTACTOE, False).scores(positions), np.arange(len(positions))

    def mistakes(model, sims):
        moves = net_player(Model(model, TICTACTOE), sims).choose(positions, rows).moves
        return (outcomes[rows, moves] < np.nanmax(outcomes, axis=1)).sum()

    models = run.final_model(), run.untrained_model
    found = {sims: [int(mistakes(model, sims)) for model in models] for sims in (0, 32, 600)}
    print(f"{run.history()}; mistakes in {len(rows):,} positions, trained and not: {found}")
    assert found[32][0] == found[600][0] == 0
    assert found[0][0] < found[0][1] / 10
