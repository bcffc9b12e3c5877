"""Minimax over a network's values. It prunes nothing, so that the network sees large batches."""

import numpy as np

from inarow.game.positions import LOST, ONGOING, Floats, Positions, after, legal_moves, states
from inarow.game.rules import Rules
from inarow.search.guided import Evaluate

WON = 2.0  # more than any value, and a little less for each ply until the win
PLY = 0.01
MOST_AT_ONCE = 50_000  # positions at each depth, which bounds the memory


def move_values(rules: Rules, evaluate: Evaluate, positions: Positions, depth: int) -> Floats:
    """Each move's value, looking `depth` plies ahead, that move included. NaN if it is illegal."""

    def search(parents: Positions, ply: int) -> Floats:
        if len(parents) > (most := MOST_AT_ONCE // rules.moves):
            parts = np.split(parents, range(most, len(parents), most))
            return np.concatenate([search(part, ply) for part in parts])
        rows, moves = np.nonzero(legal_moves(rules, parents))
        children = after(rules, parents[rows], np.ascontiguousarray(moves))
        state = states(rules, children)
        values = np.where(state == LOST, WON - PLY * ply, 0)
        unsettled = state == ONGOING
        if ply > 1:  # where one move wins, the others do not matter
            unsettled &= ~np.isin(rows, rows[state == LOST])
        if unsettled.any() and ply == depth:
            values[unsettled] = -evaluate(children[unsettled])[1]
        elif unsettled.any():
            values[unsettled] = -np.nanmax(search(children[unsettled], ply + 1), axis=1)
        table = np.full((len(parents), rules.moves), np.nan, np.float32)
        table[rows, moves] = values
        return table

    return search(positions, 1)
