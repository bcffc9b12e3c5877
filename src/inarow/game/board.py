"""One game as people watch it: its moves, its stones, how it ended, and its picture.

A move is what people write: a column counted from 1, or a cell such as h8. Its action is the index
that arrays and players use. Sides are 0 and 1, and cells are numbered in reading order.
"""

from collections.abc import Iterable
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.game.notation import format_moves, move_names, parse_moves, position_after
from inarow.game.positions import (
    LOST,
    ONGOING,
    Positions,
    after,
    empty_boards,
    legal_moves,
    states,
    to_boards,
)
from inarow.game.rules import Rules, line_places, name_of, rules_of
from inarow.support.errors import InputError

SIDES = ("Red", "Yellow")
EMPTY = -1
# By side, with EMPTY last. The sides differ in shape as well as colour.
_MARKS = "XO."
_ANSI = ("1;38;5;203", "1;38;5;220", "38;5;68")
_FILLS = ("#e5484d", "#f5d90a", "#ffffff")


class Board:
    """The game after some moves, as in `Board("4453")`. It never changes: `play` gives another."""

    def __init__(
        self, moves: str | Iterable[int | str] = "", game: str | Rules = "connect4"
    ) -> None:
        if not isinstance(game, str | Rules):
            raise InputError(f"game must be a name, such as '9x7k4', not {game!r}")
        self.rules = rules_of(game) if isinstance(game, str) else game
        self.actions: tuple[int, ...] = ()
        self.positions = empty_boards(1, self.rules)  # before each move, and then the present one
        if isinstance(moves, bytes) or not isinstance(moves, Iterable):
            raise InputError(f"moves must be text, such as '4453', or a list, not {moves!r}")
        text = moves if isinstance(moves, str) else " ".join(map(self._one_move, moves))
        for action in parse_moves(self.rules, text):
            self._push(action)

    @property
    def game(self) -> str:
        return name_of(self.rules)

    @property
    def moves(self) -> list[int | str]:
        """Those played so far."""
        return [move_names(self.rules)[action] for action in self.actions]

    @property
    def legal_moves(self) -> list[int | str]:
        return [move_names(self.rules)[action] for action in self.legal_actions()]

    @property
    def turn(self) -> int:
        """0 if the first player is to move, and 1 if the second is."""
        return len(self.actions) % 2

    @property
    def is_over(self) -> bool:
        return bool(states(self.rules, self.position)[0] != ONGOING)

    @property
    def winner(self) -> int | None:
        return 1 - self.turn if states(self.rules, self.position)[0] == LOST else None

    def play(self, move: int | str) -> Board:
        """The board after one of `legal_moves`."""
        return self.apply(*parse_moves(self.rules, self._one_move(move)))

    def array(self) -> NDArray[np.float32]:
        """A network's input, top row first: 1 for the mover's stones, -1 for the other's."""
        return to_boards(self.rules, self.position)[0]

    @property
    def position(self) -> Positions:
        """The present one, as a batch of one."""
        return self.positions[-1:]

    def legal_actions(self) -> list[int]:
        actions = np.flatnonzero(legal_moves(self.rules, self.position)[0])
        return [] if self.is_over else actions.tolist()

    def apply(self, action: int) -> Board:
        if action not in range(self.rules.moves):
            raise InputError(f"actions are 0 to {self.rules.moves - 1}, not {action!r}")
        board = copy(self)
        board._push(int(action))
        return board

    def owners(self) -> list[int]:
        """The side that holds each cell, or `EMPTY`."""
        cells = self.array().ravel()
        return np.where(cells == 0, EMPTY, np.where(cells > 0, self.turn, 1 - self.turn)).tolist()

    def played_cells(self) -> list[int]:
        """Where each move so far put its stone."""
        return self._new_cells(self.positions[:-1], self.positions[1:])

    def landing_cells(self) -> dict[int, int]:
        """Where each legal action would put its stone."""
        actions = self.legal_actions()
        before = np.repeat(self.position, len(actions), axis=0)
        cells = self._new_cells(before, after(self.rules, before, np.array(actions, np.int64)))
        return dict(zip(actions, cells, strict=True))

    def winning_cells(self) -> list[int]:
        """The cells of every finished line."""
        lines = line_places(self.rules)
        is_finished = (np.array(self.owners())[lines] == self.winner).all(axis=1)
        return np.unique(lines[is_finished]).tolist()

    def draw(self, colour: bool = False) -> str:
        """The last stone stands in round brackets, and a winning line in square ones."""
        last, winning, cells = self.played_cells()[-1:], self.winning_cells(), []
        for cell, owner in enumerate(self.owners()):
            text = _MARKS[owner].join("[]" if cell in winning else "()" if cell in last else "  ")
            # The background suits any terminal, and 7 inverts.
            style = f"48;5;17;{_ANSI[owner]}" + ";7" * (cell in winning)
            cells.append(f"\x1b[{style}m{text}\x1b[0m" if colour else text)
        heads, labels = self._labels()
        rows = [*np.reshape(cells, (self.rules.rows, -1)), [f"{head:^3}" for head in heads]]
        lines = zip([*labels, ""], rows, strict=True)
        return "\n".join(f"{label:>2} {''.join(row)}".rstrip() for label, row in lines)

    __str__ = draw

    def __repr__(self) -> str:
        return f"Board({format_moves(self.rules, self.actions)!r}, game={self.game!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Board) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray:
        return np.asarray(self.array(), dtype)

    def _repr_svg_(self) -> str:
        """For Jupyter, in units of one cell. The winning line or the last stone is ringed."""
        rows, columns, (heads, labels) = self.rules.rows, self.rules.columns, self._labels()
        ringed = self.winning_cells() or self.played_cells()[-1:]
        shapes = [f'<rect x="-.5" y="-.5" width="{columns}" height="{rows}" fill="#1d4ed8"/>']
        shapes += [
            f'<circle cx="{cell % columns}" cy="{cell // columns}" r=".4" fill="{_FILLS[owner]}" '
            f'stroke="black" stroke-width="{0.1 * (cell in ringed)}"/>'
            for cell, owner in enumerate(self.owners())
        ]
        shapes += [f'<text x="{x}" y="{rows}">{head}</text>' for x, head in enumerate(heads)]
        shapes += [f'<text x="-1" y="{y}.15">{label}</text>' for y, label in enumerate(labels)]
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-1.5 -.5 {columns + 1} {rows + 1}" '
            f'width="{32 * (columns + 1)}" font-size=".45" text-anchor="middle" fill="gray">'
            f"{''.join(shapes)}</svg>"
        )

    def _labels(self) -> tuple[list[str], list[str]]:
        """Of columns and rows. A cell's name is its column's letter and its row's number."""
        names, columns = list(map(str, move_names(self.rules))), self.rules.columns
        if self.rules.gravity:
            return names, [""] * self.rules.rows
        return [name[0] for name in names[:columns]], [name[1:] for name in names[::columns]]

    def _one_move(self, move: int | str) -> str:
        if len(parse_moves(self.rules, str(move))) != 1:
            raise InputError(f"{move!r} is not one move")
        return str(move)

    def _push(self, action: int) -> None:
        if action not in self.legal_actions():
            position_after(self.rules, [*self.actions, action])  # raises, and says why
        position = after(self.rules, self.position, np.array([action]))
        self.actions += (action,)
        self.positions = np.concatenate([self.positions, position])

    def _new_cells(self, earlier: Positions, later: Positions) -> list[int]:
        is_new = (to_boards(self.rules, later) != 0) & (to_boards(self.rules, earlier) == 0)
        return is_new.reshape(-1, self.rules.cells).argmax(axis=1).tolist()


def move_name(rules: Rules, action: int) -> str:
    return format_moves(rules, [action])


def side_name(side: int) -> str:
    return f"{SIDES[side]} ({_MARKS[side]})"
