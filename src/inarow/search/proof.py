"""The solver's search, which asks only whether a position's score reaches a target."""

from typing import Any

from numba import types
from numba.core import cgutils

from inarow.game.bitboards import cell_of, move_of, playable, safe_from
from inarow.game.bits import Cells, count, intrinsic, load, low_word, lowest
from inarow.game.rules import SIDES, Rules
from inarow.search.book import BOOK_STONES, Book, look_up, win_score
from inarow.search.bounds import Table, probe, store
from inarow.support.jit import inline, kernel

_MOST_PLIES = SIDES[-1] ** 2
_WORST = -_MOST_PLIES  # below every score
_LANES = 8  # of a vector

# A frame of the search's stack: each move's rank, or 0 once it is dealt with, and at its end these.
_FRAME = 32
_BEST, _FIRST_NODE = _FRAME - 2, _FRAME - 1
_STACK_WORDS = _FRAME * _MOST_PLIES


@kernel
def prove(
    rules: Rules, table: Table, book: Book, own: Cells, other: Cells, target: int, nodes: int
) -> tuple[int, int]:
    """A lower bound on the score that reaches the target, or an upper bound that does not.

    With it come the `nodes` that are left. If they are negative, the bound means nothing.
    Precondition: the mover has a safe move and no immediate win.
    """
    # The stack is explicit because Numba cannot cache recursive kernels reliably.
    stack, path = _on_stack(nodes, _STACK_WORDS), _on_stack(own, _MOST_PLIES)
    ply = 0
    while nodes > 0:
        frame = ply * _FRAME
        best = _expand(rules, table, book, stack, frame, own, other, target)
        stack[frame + _FIRST_NODE], path[ply] = nodes - 1, own
        nodes -= 1
        while True:
            rank = 0
            for move in range(_lanes(rules)):
                rank = max(rank, stack[frame + move])
            if best < target and rank:
                break
            work = stack[frame + _FIRST_NODE] - nodes
            store(rules, table, own, other, best, best >= target, work)
            if ply == 0:
                return best, nodes
            ply, frame, target = ply - 1, frame - _FRAME, 1 - target
            own, other = path[ply], own
            best = max(stack[frame + _BEST], -best)
        move = rank & (_FRAME - 1)
        stack[frame + move], stack[frame + _BEST] = 0, best
        own, other = other, own | cell_of(rules, playable(rules, own, other), move)
        ply, target = ply + 1, 1 - target
    return 0, -1


@inline
def _is_narrow(rules: Rules) -> bool:
    """Whether a set of cells fits in a vector's lane."""
    return (rules.rows + 1) * rules.columns < 63


@inline
def _lanes(rules: Rules) -> int:
    """The moves, and spare ones that fill up the last vector."""
    return (rules.moves + _LANES - 1) & -_LANES


@inline
def _expand(
    rules: Rules,
    table: Table,
    book: Book,
    stack: Any,
    frame: int,
    own: Cells,
    other: Cells,
    target: int,
) -> int:
    """Ranks the moves that need a search, and returns the best bound of those that do not."""
    stones = count(own | other)
    dangers = _threats(rules, other, own)
    cells = safe_from(rules, playable(rules, own, other), dangers)
    floor = -win_score(rules, stones + 4)
    # On a narrow board this loop has no branches, so it is vectorised.
    for move in range(_lanes(rules)):
        cell = cell_of(rules, cells, min(move, rules.moves - 1)) & -(move < rules.moves)
        least, rank = _WORST, 0
        if _is_narrow(rules) or cell:
            least, rank = _rate(rules, own | cell, other, dangers & ~cell, stones + 1, move)
        floor = max(floor, least if cell else _WORST)
        stack[frame + move] = rank if cell else 0
    if floor >= target:
        return floor

    best = max(floor, win_score(rules, stones + 5))
    settled = best < target  # there is too little time left to win that well
    if not settled and stones == BOOK_STONES and len(book):
        settled, best = look_up(book, low_word(own), low_word(other))
    if settled:
        for move in range(_lanes(rules)):
            stack[frame + move] = 0
        return best

    # Probing every move's position first can end the search here (enhanced transposition cutoff).
    best = _WORST
    while cells:
        cell = lowest(cells)
        cells ^= cell
        found, is_lower, score = probe(rules, table, other, own | cell)
        # The opponent's lower bound is our upper bound, which decides a move if it falls short.
        if found and (-score < target) == is_lower:
            best = max(best, -score)
            stack[frame + move_of(rules, cell)] = 0
    return best


@inline
def _rate(
    rules: Rules, mine: Cells, theirs: Cells, dangers: Cells, stones: int, move: int
) -> tuple[int, int]:
    """After my move: a score that I am sure of, and a rank that ends in the move's number."""
    threats = _threats(rules, mine, theirs)
    least = _follow_up_score(rules, mine, theirs, threats, stones) if rules.gravity else _WORST
    replies = safe_from(rules, playable(rules, mine, theirs), threats)
    least = least if replies else win_score(rules, stones + 2)
    # Moves that leave more threats go first, then central ones. A threat just above one of
    # theirs seldom comes into play.
    useful = threats & ~(dangers << 1)
    centrality = _FRAME - 1 - abs(2 * move + 1 - rules.moves)
    return least, (count(useful) * _FRAME + centrality) * _FRAME + move


@inline
def _follow_up_score(rules: Rules, mine: Cells, theirs: Cells, threats: Cells, stones: int) -> int:
    """What I am sure of by answering each move on top of it (Allis's claimeven).

    That gives me the top row and every second one below it: the even rows only if the board's
    height is even. A playable cell that is out of step may be theirs too, and I answer it with
    another such cell. Those pair up if the empty cells are even in number. If not, I need a threat
    in one of their rows, in whose column we swap rows.
    """
    cells, bottom, board = rules.rows * rules.columns, load(rules.bottom), load(rules.board)
    spare_row, is_odd = bottom << rules.rows, (cells - stones) & 1
    their_rows = bottom & 0
    for row in range(rules.rows & 1, rules.rows, 2):
        their_rows |= bottom << row
    empty = board & ~(mine | theirs)
    open_now = playable(rules, mine, theirs)
    odd_threat = lowest(threats & their_rows & ~open_now) & -is_odd
    its_top = ((odd_threat | spare_row) - bottom) & spare_row
    its_column = its_top - (its_top >> rules.rows)
    their_share = empty & (their_rows ^ its_column) | open_now
    # The game ends before a column grows past a threat of mine in my share.
    ends = threats & ~their_share | spare_row
    below_ends = (ends - bottom) & ~ends
    holds = not _has_line(rules, theirs | their_share & below_ends)
    wins = _has_line(rules, mine | empty & ~their_share)
    never_played = count(board & (board & ~below_ends) << 1)
    score = win_score(rules, cells - never_played) if wins else 0
    return score if holds & ((is_odd == 0) | (odd_threat != 0)) else _WORST


# The loops of bitboards.py are optimised before k is known. With constant rules, these unroll.
@inline
def _threats(rules: Rules, mine: Cells, theirs: Cells) -> Cells:
    """The empty cells that would complete a line of mine."""
    cells = _along(rules, mine, 1)[0] | _along(rules, mine, rules.rows)[0]
    cells |= _along(rules, mine, rules.rows + 1)[0] | _along(rules, mine, rules.rows + 2)[0]
    return cells & rules.board & ~(mine | theirs)


@inline
def _has_line(rules: Rules, stones: Cells) -> bool:
    cells = _along(rules, stones, 1)[1] | _along(rules, stones, rules.rows)[1]
    cells |= _along(rules, stones, rules.rows + 1)[1] | _along(rules, stones, rules.rows + 2)[1]
    return cells & stones != 0


@inline
def _along(rules: Rules, stones: Cells, step: int) -> tuple[Cells, Cells]:
    """The cells that have the rest of a line around them, and those that have it all behind."""
    around = behind = stones | -1
    for distance in range(1, rules.k):
        behind &= stones << step * distance
        around = around & stones >> step * (rules.k - distance) | behind
    return around, behind


@intrinsic(prefer_literal=True)
def _on_stack(_: Any, example: Any, size: Any) -> Any:
    """Room for values like the example on the machine's stack, until the kernel returns."""

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_value_type(example), size.literal_value)

    return types.CPointer(example)(example, size), generate
