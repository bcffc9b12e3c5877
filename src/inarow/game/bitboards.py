"""The rules of n-in-a-row, on bitboards.

A position is two sets of cells: `own`, the stones of the side to move, and `other`. Playing a
cell turns `(own, other)` into `(other, own | cell)`. Each column has a spare bit on top, which
stops lines from wrapping round:

    5 12 19 26 33 40 47
    4 11 18 25 32 39 46
    3 10 17 24 31 38 45
    2  9 16 23 30 37 44
    1  8 15 22 29 36 43
    0  7 14 21 28 35 42

Search and training see a board only through these functions: sets of cells, and moves numbered
from 0 to `rules.moves`. Nothing there assumes that a move is a column, or that a set is one word.
"""

from inarow.game.bits import Cells, digest, index_of, load, scramble
from inarow.game.rules import Rules
from inarow.support.jit import inline

FEW_MOVES = 16  # on a board with no more moves than this, searches try them all
NEAR = 2  # cells, in any direction


@inline
def no_cells(rules: Rules) -> Cells:
    """An empty set, as wide as the board needs."""
    return load(rules.board) & 0


@inline
def cell_at(rules: Rules, row: int, column: int) -> Cells:
    """Row 0 is the bottom."""
    return (no_cells(rules) + 1) << (column * (rules.rows + 1) + row)


@inline
def in_column(rules: Rules, cells: Cells, column: int) -> Cells:
    return cells & ((no_cells(rules) + (1 << rules.rows) - 1) << (column * (rules.rows + 1)))


@inline
def playable(rules: Rules, own: Cells, other: Cells) -> Cells:
    return ((own | other) + rules.bottom if rules.gravity else ~(own | other)) & rules.board


@inline
def cell_of(rules: Rules, cells: Cells, move: int) -> Cells:
    """The one of the playable `cells` that `move` takes, or no cell."""
    if rules.gravity:
        return in_column(rules, cells, move)
    return cells & cell_at(rules, rules.rows - 1 - move // rules.columns, move % rules.columns)


@inline
def move_of(rules: Rules, cell: Cells) -> int:
    column, row = divmod(index_of(cell), rules.rows + 1)
    return column if rules.gravity else (rules.rows - 1 - row) * rules.columns + column


@inline
def has_line(rules: Rules, stones: Cells) -> bool:
    """A line longer than k counts too."""
    return (_gaps(rules, stones, False) & stones) != 0


@inline
def completing_cells(rules: Rules, stones: Cells) -> Cells:
    """The cells, taken or not, where a stone would have the rest of a line in `stones`."""
    return _gaps(rules, stones, True)


@inline
def _gaps(rules: Rules, stones: Cells, anywhere: bool) -> Cells:
    """The one cell that a line may lack: anywhere along it, or else at its start."""
    # With constants the compiler unrolls the loops, so the usual boards get a copy of their own.
    k, rows = (4, 6) if rules.gravity else (5, 15)
    if rules.k == k and rules.rows == rows:
        return _gaps_all_round(stones, k, rows, anywhere) & rules.board
    return _gaps_all_round(stones, rules.k, rules.rows, anywhere) & rules.board


@inline
def _gaps_all_round(stones: Cells, k: int, rows: int, anywhere: bool) -> Cells:
    return (
        _gaps_along(stones, k, anywhere, 1)
        | _gaps_along(stones, k, anywhere, rows)
        | _gaps_along(stones, k, anywhere, rows + 1)
        | _gaps_along(stones, k, anywhere, rows + 2)
    )


@inline
def _gaps_along(stones: Cells, k: int, anywhere: bool, step: int) -> Cells:
    # With Ai and Bi for a stone i cells ahead and behind, and k = 3: A1 A2 | B1 (A1 | B2).
    ahead = cells = stones | -1
    for i in range(1, k):
        ahead &= stones >> step * i
        cells = ahead | cells & stones << step * (k - i)
    return cells if anywhere else ahead


@inline
def winning_moves(rules: Rules, own: Cells, other: Cells) -> Cells:
    return playable(rules, own, other) & completing_cells(rules, own)


@inline
def safe_moves(rules: Rules, own: Cells, other: Cells) -> Cells:
    """The playable cells that leave the opponent no immediate win."""
    threats = completing_cells(rules, other) & ~(own | other)
    return safe_from(rules, playable(rules, own, other), threats)


@inline
def safe_from(rules: Rules, cells: Cells, threats: Cells) -> Cells:
    """Those of the playable `cells` that let the opponent take none of the empty `threats`."""
    blocks = cells & threats
    if blocks & (blocks - 1):
        return 0
    if blocks:
        cells = blocks
    return cells & ~(threats >> 1) if rules.gravity else cells


@inline
def sensible(rules: Rules, cells: Cells, stones: Cells) -> Cells:
    """Those of the `cells` worth a look: on a large free board, the ones near the stones."""
    if rules.gravity or rules.moves <= FEW_MOVES:
        return cells
    near = stones or cell_at(rules, rules.rows // 2, rules.columns // 2)
    for _ in range(NEAR):
        near = (near | near << 1 | near >> 1) & rules.board
        near |= near << (rules.rows + 1) | near >> (rules.rows + 1)
    return cells & near or cells


@inline
def mirror(rules: Rules, cells: Cells) -> Cells:
    height = rules.rows + 1
    mirrored = 0
    for column in range(rules.columns):
        mirrored = (mirrored << height) | ((cells >> (column * height)) & ((1 << height) - 1))
    return mirrored


@inline
def mirror_move(rules: Rules, move: int) -> int:
    column = move if rules.gravity else move % rules.columns
    return move + rules.columns - 1 - 2 * column


@inline
def position_key(rules: Rules, own: Cells, other: Cells) -> int:
    """A well-spread number. It is unique on a one-word board with gravity, and else a hash."""
    if rules.gravity:
        return scramble(digest(own + (own | other) + rules.bottom))
    return scramble(scramble(digest(own)) + digest(other))
