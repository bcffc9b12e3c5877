"""Tables of how earlier games ended, which a tree search reads in place of its rollouts.

A table files a position under itself, or under its pattern: a few counts, such as each side's
threats on odd and on even rows, that many positions share.
"""

import io
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.bitboards import (
    completing_cells,
    has_line,
    mirror,
    playable,
    position_key,
    safe_moves,
    winning_moves,
)
from inarow.game.bits import Cells, CellSets, count, load, scramble
from inarow.game.positions import (
    LOST,
    Floats,
    Positions,
    Seeds,
    after,
    legal_moves,
    states,
    stones_of,
)
from inarow.game.rules import Rules, cell_sets, line_cells, reading_order
from inarow.network.model import TableModel
from inarow.players.classic import MctsPlayer
from inarow.search import rollouts
from inarow.support.errors import InputError
from inarow.support.jit import inline, kernel

PATTERN_TABLE = "pattern_table"  # the `learner` whose keys are patterns
ENTRY = np.dtype([("key", "<i8"), ("outcomes", "<i8", 3)])
PATTERN_EXPLORATION = 0.6  # a pattern's mean varies less than a rollout does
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


def pack(counts: Counts) -> bytes:
    entries, file = np.empty(len(counts.keys), ENTRY), io.BytesIO()
    entries["key"], entries["outcomes"] = counts
    np.save(file, entries)
    return file.getvalue()


def unpack(content: bytes) -> Counts:
    try:
        entries = np.load(io.BytesIO(content))
        return Counts(entries["key"].copy(), entries["outcomes"].copy())
    except (ValueError, IndexError, EOFError) as error:
        raise InputError(f"the model's table is damaged: {error}") from error


def _evaluate(rules: Rules, table: Table, positions: Positions) -> tuple[Floats, Floats]:
    """As a network would: each move's logit is its value. What is not known counts as a draw."""
    logits = np.zeros((len(positions), rules.moves), np.float32)
    rows, moves = np.nonzero(legal_moves(rules, positions))
    children = after(rules, positions[rows], np.ascontiguousarray(moves))
    stored = np.nan_to_num(-values_of(rules, table, children))
    logits[rows, moves] = np.where(states(rules, children) == LOST, 1, stored)
    return logits, np.nan_to_num(values_of(rules, table, positions))


def load_table(rules: Rules, learner: str, content: bytes) -> TableModel:
    table = table_of(rules, learner == PATTERN_TABLE, unpack(content))
    player = partial(TablePlayer, rules, table=table)
    return TableModel(partial(_evaluate, rules, table), player)


@dataclass(frozen=True)
class TablePlayer(MctsPlayer):
    """Rolls out only from the positions that the table does not know."""

    table: Table

    def statistics(self, positions: Positions, seeds: Seeds) -> tuple[Floats, Floats]:
        search = partial(_search_each, self.table)
        return rollouts.root_statistics(self.rules, positions, seeds, self.sims, search)


@kernel
def _search_each(
    table: Table,
    rules: Rules,
    positions: Positions,
    seeds: Seeds,
    sims: int,
    nodes: np.ndarray,
    path: np.ndarray,
    visits: np.ndarray,
    means: np.ndarray,
) -> None:
    safe_only = table.by_pattern  # trying each blunder once would swamp values as fine as theirs
    exploration = PATTERN_EXPLORATION if table.by_pattern else rollouts.EXPLORATION
    for i in range(len(positions)):
        (own, other), seed = stones_of(positions, i), seeds[i]
        size = rollouts.add_root(rules, nodes, own, other, safe_only)
        for _ in range(sims):
            seed = scramble(seed)
            leaf = rollouts.descend(rules, nodes, path, size, own, other, seed, safe_only)
            size, depth, mover, waiter = leaf
            outcome = _outcome(rules, table, mover, waiter, seed)
            rollouts.back_up(nodes, path, depth, -outcome, exploration)
        rollouts.read_root(nodes, visits[i], means[i])


@inline
def _outcome(rules: Rules, table: Table, own: Cells, other: Cells, seed: int) -> float:
    stored = np.nan if has_line(rules, other) else look_up(rules, table, own, other)
    return rollouts.rollout(rules, own, other, seed) if np.isnan(stored) else stored
