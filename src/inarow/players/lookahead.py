"""Minimax over a network's values. It prunes nothing, so that the network sees large batches."""

import math
from dataclasses import dataclass

import numpy as np

from inarow.game.positions import (
    LOST,
    ONGOING,
    Floats,
    Positions,
    Seeds,
    after,
    legal_moves,
    states,
)
from inarow.game.rules import Rules, name_of
from inarow.network.model import Model
from inarow.players.base import Choices, choose_best
from inarow.search.puct import Evaluate
from inarow.support.errors import InputError

MOST_LEAVES = 10_000_000  # for one move, which takes a small network about a minute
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


@dataclass(frozen=True)
class LookaheadPlayer:
    """Scores are the network's values. A win in n plies is 2 - n / 100, and a loss the negative."""

    rules: Rules
    model: Model
    depth: int

    def __post_init__(self) -> None:
        if self.depth > (most := int(math.log(MOST_LEAVES, self.rules.moves))):
            board = name_of(self.rules)
            raise InputError(f"on {board}, lookahead's depth is at most {most}, not {self.depth}")

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        scores = move_values(self.rules, self.model.evaluate, positions, self.depth)
        return choose_best(scores, seeds, np.nanmax(scores, axis=1).clip(-1, 1))
