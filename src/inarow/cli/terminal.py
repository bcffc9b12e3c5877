"""A game in the terminal, a line of input at a time, so that a pipe can play too."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from inarow.game.board import Board, move_name, side_name
from inarow.game.notation import format_moves, parse_moves
from inarow.players.base import Player
from inarow.players.casual import HUMAN, Seat, ask, house_player
from inarow.players.factory import make_player
from inarow.support.errors import InputError

WATCHING_PACE = 0.5  # seconds between moves
QUIT = ("q", "quit", "exit")


class TerminalGame:
    def __init__(self, start: Board, seats: list[Seat], rng: np.random.Generator) -> None:
        self.board, self.rules, self.seats, self.rng = start, start.rules, seats, rng
        self.has_people = any(seat.player is None for seat in seats)
        self.turns: list[Board] = []  # where a person moved, to go back to
        self.undone: list[Board] = []
        self.commands = {
            "undo": self._undo,
            "redo": self._redo,
            "hint": self._hint,
            "new": self._new,
            "help": self._help,
        }

    def run(self) -> None:
        print(f"{self._who(0)} against {self._who(1)}.")
        if self.has_people:
            self._help()
        self._show(self.board)
        while self.has_people or not self.board.is_over:
            player = self.seats[self.board.turn].player
            if player is not None and not self.board.is_over:
                self._reply(player)
            elif (line := self._read()) in QUIT:
                break
            elif line:
                self._obey(line)
        if self.board.actions:
            print(f"Moves: {format_moves(self.rules, self.board.actions)}")

    def _read(self) -> str:
        over = self.board.is_over
        prompt = "new, undo or quit" if over else f"{side_name(self.board.turn)} to move"
        print(f"{prompt}> ", end="", flush=True)
        line = sys.stdin.buffer.readline().decode("utf-8-sig", "replace")
        if not (line and sys.stdin.isatty()):
            print()  # no terminal echoed the end of the line
        return line.strip().lower() if line else QUIT[0]

    def _obey(self, line: str) -> None:
        """A command may be cut short, as far as its first letter."""
        commands = (command for name, command in self.commands.items() if name.startswith(line))
        try:
            next(commands, lambda: self._move(line))()
        except InputError as error:
            print(f"Not possible: {error}.", file=sys.stderr, flush=True)

    def _move(self, text: str) -> None:
        try:
            (move,) = parse_moves(self.rules, text)
        except ValueError as error:
            raise InputError(f"{text[:20]!r} is not a move. {self._usage()}") from error
        played = self.board.apply(move)
        self.turns.append(self.board)
        self.undone.clear()
        self._show(played)

    def _reply(self, player: Player) -> None:
        if not self.has_people and sys.stdout.isatty():
            time.sleep(WATCHING_PACE)
        move = self._think(player)
        print(f"{self._who(self.board.turn)} plays {move_name(self.rules, move)}.")
        self._show(self.board.apply(move))

    def _undo(self) -> None:
        if not self.turns:
            raise InputError("there is no move of yours to undo")
        self.undone.append(self.board)
        self._show(self.turns.pop())

    def _redo(self) -> None:
        if not self.undone:
            raise InputError("there is no move to redo")
        self.turns.append(self.board)
        self._show(self.undone.pop())

    def _hint(self) -> None:
        if self.board.is_over:
            raise InputError("the game is over")
        move = self._think(make_player(self.rules, house_player(self.rules)))
        print(f"Hint: play {move_name(self.rules, move)}.")

    def _new(self) -> None:
        self.turns, self.undone = [], []
        self._show(Board(game=self.rules))

    def _help(self) -> None:
        print(f"{self._usage()}.")

    def _usage(self) -> str:
        first, last = move_name(self.rules, 0), move_name(self.rules, self.rules.moves - 1)
        return f"Type a move ({first} to {last}), or {', '.join(self.commands)} or quit"

    def _think(self, player: Player) -> int:
        """On another thread, because Ctrl-C cannot interrupt a kernel, nor wait for one."""
        with ThreadPoolExecutor(1) as pool:
            try:
                choices = pool.submit(ask, player, self.board.position, self.rng).result()
            except KeyboardInterrupt:
                os._exit(130)
        return int(choices.moves[0])

    def _show(self, board: Board) -> None:
        self.board = board
        is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        print(f"\n{board.draw(colour=sys.stdout.isatty() and not is_plain)}\n", flush=True)
        if board.winner is not None:
            print(f"{self._who(board.winner)} wins.")
        elif board.is_over:
            print("The game is drawn.")

    def _who(self, side: int) -> str:
        name = self.seats[side].name
        return side_name(side) if name == HUMAN else f"{name} as {side_name(side)}"
