"""Another program as a player, over the Gomocup protocol. interop/gomocup.py is the other end."""

import re
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.game.positions import Positions, Seeds, to_boards
from inarow.game.rules import Rules, line_places, name_of
from inarow.players.base import Choices, choose_best
from inarow.support.dialogue import Dialogue, split_command
from inarow.support.errors import InputError

MS, MS_WITH_NODES = 1000, 30_000  # for a move, if the player's name gives none
NO_LIMIT = 2**31 - 1  # as the time left
SECONDS_TO_START = 180  # ours may have to compile
SECONDS_OF_GRACE = 5  # beyond its limit, since the machine may be busy
CELL = r"(-?\d{1,9})\s*,\s*(-?\d{1,9})"  # a column and a row, from 0 at the top left


def check_gomocup(rules: Rules) -> None:
    if rules.gravity or rules.k != 5:
        raise InputError(
            "Gomocup engines play five in a row with no gravity, such as five_in_a_row or "
            f"19x19k5_free, and not {name_of(rules)}"
        )


class EnginePlayer:
    """Scores are 1 for the move that it plays, and 0 for the others. Seeds do not reach it."""

    def __init__(self, rules: Rules, command: str, nodes: int = 0, ms: int = 0) -> None:
        check_gomocup(rules)
        self.rules, self.words, self.nodes = rules, split_command(command), nodes
        self.ms = ms or (MS_WITH_NODES if nodes else MS)
        self._idle: list[Engine] = []  # each thread takes one, or starts one

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_idle": []}

    def start(self) -> Engine:
        return Engine(self.rules, self.words, self.nodes, self.ms)

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        boards = to_boards(self.rules, positions).reshape(-1, self.rules.cells)
        scores = np.where(boards == 0, np.float32(0), np.nan)
        try:
            engine = self._idle.pop()
        except IndexError:
            engine = self.start()
        for row, board in enumerate(boards):
            scores[row, engine.move(likely_order(self.rules, board))] = 1
        self._idle.append(engine)
        return choose_best(scores, seeds)


def likely_order(rules: Rules, board: NDArray[np.float32]) -> list[int]:
    """Moves that lead to a flat board, since a position has no history.

    Engines look for threats around the latest stones. So sides take turns, and each plays last the
    stones whose open lines are fullest.
    """
    lines = line_places(rules)
    stones = board[lines]
    is_open = (stones >= 0).all(axis=1) | (stones <= 0).all(axis=1)
    weights = np.repeat(is_open * 8.0 ** np.abs(stones.sum(axis=1)), rules.k)
    cells = np.argsort(np.bincount(lines.ravel(), weights, rules.cells), kind="stable")
    own, other = cells[board[cells] > 0], cells[board[cells] < 0]
    if len(other) - len(own) not in (0, 1):
        raise InputError("an engine takes only positions in which the sides have taken turns")
    order = np.empty(len(own) + len(other), np.int64)
    order[::-1][::2], order[::-1][1::2] = other[::-1], own[::-1]
    return order.tolist()


class Engine:
    """One running program."""

    def __init__(self, rules: Rules, words: list[str], nodes: int, ms: int) -> None:
        self.rules, self.words, self.nodes, self.ms = rules, words, nodes, ms
        self.messages: list[str] = []  # what it printed before its last answer
        self._game: list[int] = []  # the moves on its board
        self._has_just_moved = False
        self._start()

    def move(self, moves: Sequence[int]) -> int:
        """Its answer to a game so far, which is unfinished."""
        columns = self.rules.columns
        self.prepare(moves)
        cells = [f"{move % columns},{move // columns}" for move in moves]
        if self._game:
            self.dialogue.send(f"TURN {cells[-1]}")
        elif moves:
            stones = (f"{cell},{1 + (len(cells) - i) % 2}" for i, cell in enumerate(cells))
            self.dialogue.send("BOARD", *stones, "DONE")
        else:
            self.dialogue.send("BEGIN")
        x, y = map(int, self._expect(CELL, self.ms / 1000 + SECONDS_OF_GRACE).groups())
        if x not in range(columns) or y not in range(self.rules.rows):
            self.dialogue.fail(f"played {x},{y}, which is off the board")
        if (move := y * columns + x) in moves:
            self.dialogue.fail(f"played {x},{y}, which is taken")
        self._game, self._has_just_moved = [*moves, move], True
        return move

    def prepare(self, moves: Sequence[int]) -> None:
        """Clears its board, unless the moves go on from there by one."""
        if self._has_just_moved:
            self._wait_until_it_listens()
        if self._game and self._game != list(moves[:-1]):
            self.dialogue.send("RESTART")
            self._game = []
            if self._expect(r"(OK)\b.*|UNKNOWN.*", SECONDS_TO_START)[1] is None:
                self.dialogue.close()  # the protocol lets it do without that command
                self._start()

    def _start(self) -> None:
        rows, columns = self.rules.rows, self.rules.columns
        self.dialogue = Dialogue(self.words, farewell="END")
        self.dialogue.send(f"START {rows}" if rows == columns else f"RECTSTART {columns},{rows}")
        self._expect(r"OK\b.*", SECONDS_TO_START)
        info = {"rule": 0, "timeout_match": 0, "timeout_turn": self.ms, "time_left": NO_LIMIT}
        info |= {"thread_num": 1} | ({"max_node": self.nodes} if self.nodes else {})
        self.dialogue.send(*(f"INFO {key} {value}" for key, value in info.items()))

    def _wait_until_it_listens(self) -> None:
        """Some engines drop a command that follows their move at once. ABOUT is safe to repeat."""
        waited, line = 0.0, None
        while line is None:
            if waited > SECONDS_OF_GRACE:
                self.dialogue.fail(f"gave no answer to ABOUT in {SECONDS_OF_GRACE:g} s")
            self.dialogue.send("ABOUT")
            line = self._next_line(time.monotonic() + waited + 0.02)
            waited += waited + 0.02
        if re.fullmatch(CELL, line):
            self.dialogue.fail("moved out of turn")
        self._has_just_moved = False

    def _expect(self, answer: str, seconds: float) -> re.Match[str]:
        deadline, self.messages = time.monotonic() + seconds, []
        while line := self._next_line(deadline):
            if found := re.fullmatch(answer, line, re.IGNORECASE):
                return found
            if line.upper().startswith(("ERROR", "UNKNOWN")):
                self.dialogue.fail(f"refused a command with {line[:200]!r}")
        self.dialogue.fail(f"gave no answer in {seconds:g} s")

    def _next_line(self, deadline: float) -> str | None:
        while line := self.dialogue.receive(deadline):
            if not line.upper().startswith(("MESSAGE", "DEBUG")):
                break
            self.messages.append(line)
        return line
