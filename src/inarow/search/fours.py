"""Victory by continuous fours (VCF), on boards without gravity.

A four is a line that lacks one stone, so the reply to it is forced. That makes the search narrow
enough to run on every leaf of a tree. A win that it finds is certain, but it misses some.
"""

from inarow.game.bitboards import completing_cells, no_cells, safe_moves
from inarow.game.bits import Cells, CellSets, load, lowest
from inarow.game.positions import stones_of
from inarow.game.rules import Rules
from inarow.support.jit import inline

MOST_FOURS = 40  # that one search tries


@inline
def winning_four(rules: Rules, own: Cells, other: Cells, stack: CellSets) -> Cells:
    """The first of a run of fours that wins, or no cell. Each lies in line with the one before.

    `stack` is room of shape (MOST_FOURS, 3). Precondition: the mover cannot win at once.
    """
    depth, first, untried = 0, no_cells(rules), _fours(rules, own, other)
    if untried:
        untried &= safe_moves(rules, own, other)
    for _ in range(MOST_FOURS):
        while not untried:
            if not depth:
                return no_cells(rules)
            depth -= 1
            (own, other), untried = stones_of(stack, depth), load(stack[depth, 2])
        cell = lowest(untried)
        untried ^= cell
        if not depth:
            first = cell
        reply = completing_cells(rules, own | cell) & ~(own | other)
        if reply & (reply - 1):
            return first
        stack[depth, 0], stack[depth, 1], stack[depth, 2] = own, other, untried
        own, other, depth = own | cell, other | reply, depth + 1
        untried = _fours(rules, own, other) & _in_line_with(rules, cell)
        if untried:
            untried &= safe_moves(rules, own, other)
    return no_cells(rules)


@inline
def defences(rules: Rules, own: Cells, other: Cells) -> Cells:
    """The cells after which the other side cannot make two fours with one stone, or not yet.

    Precondition: neither side could win at once.
    """
    cells, attacks = ~no_cells(rules), _fours(rules, other, own)
    while attacks:
        attack = lowest(attacks)
        attacks ^= attack
        gaps = completing_cells(rules, other | attack) & ~(own | other)
        if gaps & (gaps - 1):
            cells &= attack | gaps
    return cells | _fours(rules, own, other) if ~cells else cells


@inline
def _fours(rules: Rules, own: Cells, other: Cells) -> Cells:
    """The cells on which a stone makes one."""
    empty, k, rows = ~(own | other) & rules.board, rules.k, rules.rows
    cells = _fours_along(own, empty, k, 1) | _fours_along(own, empty, k, rows)
    return cells | _fours_along(own, empty, k, rows + 1) | _fours_along(own, empty, k, rows + 2)


@inline
def _fours_along(own: Cells, empty: Cells, k: int, step: int) -> Cells:
    # The last cells of lines that have so far no gap, one and two.
    none, one, two = own, empty, own & 0
    for _ in range(k - 1):
        none, one, two = none << step, one << step, two << step
        none, one, two = none & own, one & own | none & empty, two & own | one & empty
    for _ in range(k - 1):
        two |= two >> step
    return two & empty


@inline
def _in_line_with(rules: Rules, cell: Cells) -> Cells:
    """It may wrap round the board's edge, which only adds a cell to try."""
    cells = cell
    for step in (1, rules.rows, rules.rows + 1, rules.rows + 2):
        line = cell
        for _ in range(rules.k - 1):
            line |= line << step | line >> step
        cells |= line
    return cells
