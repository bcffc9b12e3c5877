"""Tables of how earlier games ended, which a tree search reads in place of its rollouts.

A table files a position under itself, or under its pattern: a few counts, such as each side's
threats on odd and on even rows, that many positions share.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.bitboards import (
    completing_cells,
    mirror,
    playable,
    position_key,
    safe_moves,
    winning_moves,
)
from inarow.game.bits import Cells, CellSets, count, load
from inarow.game.positions import Floats, Positions, stones_of
from inarow.game.rules import Rules, cell_sets, line_cells, reading_order
from inarow.support.jit import inline, kernel

LEAST_GAMES = 8  # a pattern seen less often says less than a rollout does
PHASES = 4
WIN_NOW, LOSS_NEXT, FULL = -1, -2, -3  # patterns of which nothing else matters


class Counts(NamedTuple):
    keys: NDArray[np.int64]  # (n,)
    outcomes: NDArray[np.int64]  # (n, 3) how often the side to move lost, drew and won


class Table(NamedTuple):
    """Ready to be searched."""

    by_pattern: bool
    lines: CellSets
    odd_rows: CellSets  # (1,) the first, third... from the bottom
    keys: NDArray[np.int64]  # sorted
    values: Floats


def no_counts() -> Counts:
    return Counts(np.zeros(0, np.int64), np.zeros((0, 3), np.int64))


def summed(counts: Counts) -> Counts:
    """With each key once, and in order."""
    order = np.argsort(counts.keys)
    keys = counts.keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=keys[:1] - 1))
    return Counts(keys[starts], np.add.reduceat(counts.outcomes[order], starts))


def table_of(rules: Rules, by_pattern: bool, counts: Counts) -> Table:
    """A position is worth its likeliest outcome, and a pattern its mean one."""
    losses, draws, wins = counts.outcomes.T
    games = losses + draws + wins
    if by_pattern:
        known, values = games >= LEAST_GAMES, (wins - losses) / games
    else:
        known, values = games > 0, np.sign(wins - losses) * (np.maximum(wins, losses) > draws)
    odd_rows = cell_sets(rules, [[cell for cell in reading_order(rules) if cell[0] % 2 == 0]])
    entries = counts.keys[known], values[known].astype(np.float32)
    return Table(by_pattern, line_cells(rules), odd_rows, *entries)


@kernel
def keys_of(rules: Rules, table: Table, positions: Positions) -> NDArray[np.int64]:
    keys = np.empty(len(positions), np.int64)
    for i in range(len(positions)):
        own, other = stones_of(positions, i)
        keys[i] = _key(rules, table, own, other)
    return keys


@kernel
def values_of(rules: Rules, table: Table, positions: Positions) -> Floats:
    """For the mover. NaN where the table does not know."""
    values = np.empty(len(positions), np.float32)
    for i in range(len(positions)):
        own, other = stones_of(positions, i)
        values[i] = look_up(rules, table, own, other)
    return values


@inline
def look_up(rules: Rules, table: Table, own: Cells, other: Cells) -> float:
    key, place, size = _key(rules, table, own, other), 0, len(table.keys)
    while size > 1:  # a binary search with no unpredictable branch
        place += size // 2 if table.keys[place + size // 2] <= key else 0
        size -= size // 2
    return table.values[place] if size and table.keys[place] == key else np.nan


@inline
def _key(rules: Rules, table: Table, own: Cells, other: Cells) -> int:
    if table.by_pattern:
        return _pattern(rules, table, own, other)
    mirrored = position_key(rules, mirror(rules, own), mirror(rules, other))
    return min(position_key(rules, own, other), mirrored)


@inline
def _pattern(rules: Rules, table: Table, own: Cells, other: Cells) -> int:
    """Each count is a digit, in base 32."""
    stones, empty, safe = count(own | other), ~(own | other), safe_moves(rules, own, other)
    if winning_moves(rules, own, other):
        return WIN_NOW
    if not safe:
        return LOSS_NEXT if playable(rules, own, other) else FULL
    key = (stones * PHASES // (rules.rows * rules.columns) * 32 + stones % 2) * 32
    key += min(count(safe), 2)
    ours, theirs = completing_cells(rules, own) & empty, completing_cells(rules, other) & empty
    for _ in range(2):
        # With gravity, a threat just above one of the opponent's never comes due.
        live = ours & ~(theirs << 1) if rules.gravity else ours
        odd = live & load(table.odd_rows[0])
        key = (key * 32 + min(count(odd), 2)) * 32 + min(count(live ^ odd), 2)
        key = key * 32 + (live & (live << 1) != 0)
        ours, theirs = theirs, ours
    stones_ahead, lines_ahead = _leads(rules, table.lines, own, other)
    return (key * 32 + _grade(stones_ahead, 3, 8)) * 32 + _grade(lines_ahead, 2, 3)


@inline
def _leads(rules: Rules, lines: CellSets, own: Cells, other: Cells) -> tuple[int, int]:
    """The mover's lead in stones on open lines, and in open lines that lack just two stones."""
    stones, nearly = 0, 0
    for i in range(len(lines)):
        ours, theirs = count(own & lines[i]), count(other & lines[i])
        side = (theirs == 0) - (ours == 0)
        stones += side * (ours + theirs)
        nearly += side * (ours + theirs == rules.k - 2)
    return stones, nearly


@inline
def _grade(lead: int, step: int, most: int) -> int:
    return most + max(-most, min((lead + step // 2) // step, most))
