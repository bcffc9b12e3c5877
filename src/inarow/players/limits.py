"""How long a search or an opening may be on a board."""

import math

from inarow.game.rules import Rules, line_cells, name_of
from inarow.players.names import MOST_DEPTH, MOST_SIMS
from inarow.search.minimax import moves_tried
from inarow.support.errors import InputError

MOST_LINES_SCORED = 1e11  # for one move, which takes minimax about a minute
PRUNED = 0.6  # alpha-beta sees about this power of the positions at a depth
MOST_EDGES = 25_000_000  # in one tree, which takes about a gigabyte


def most_depth(rules: Rules) -> int:
    positions = MOST_LINES_SCORED / len(line_cells(rules))
    depth = int(math.log(positions, moves_tried(rules)) / PRUNED)
    return depth if depth < rules.cells else MOST_DEPTH


def most_sims(rules: Rules) -> int:
    return min(MOST_SIMS, MOST_EDGES // rules.moves)


def check_depth(rules: Rules, depth: int) -> None:
    if depth > (most := most_depth(rules)):
        raise InputError(f"on {name_of(rules)}, minimax's depth is at most {most}, not {depth}")


def check_opening(rules: Rules, plies: int) -> None:
    if not 0 <= plies <= rules.cells // 2:
        raise InputError(f"an opening must have 0 to {rules.cells // 2} plies, not {plies}")


def check_sims(rules: Rules, sims: int) -> None:
    if sims > (most := most_sims(rules)):
        raise InputError(f"on {name_of(rules)}, sims is at most {most:,}, not {sims:,}")
