"""Any player as an engine for Gomocup's managers. players/engine.py is the other end."""

import gc
import re
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

import numpy as np

import inarow
from inarow.game.positions import ONGOING, Positions, states
from inarow.game.rules import Rules, board_rules, cell_sets, name_of, reading_order
from inarow.players.casual import ask
from inarow.players.engine import CELL, NO_LIMIT, check_gomocup
from inarow.players.timed import Clock, TimedPlayer, sims_of, with_sims
from inarow.support.errors import InputError

OWN, OTHER = 1, 2
# Until the manager says otherwise. Times are in milliseconds.
INFO = {"timeout_turn": 5000, "rule": 0, "max_node": 0}
MOVES_AHEAD = 20  # a move may take this part of the game's remaining time
SHARE, MARGIN_MS = 0.95, 20  # the rest is for the pipes, and for a busy machine


class Brain:
    """The protocol's word for an engine. A command that fails changes nothing."""

    def __init__(
        self,
        make_player: Callable[[Rules], TimedPlayer],
        only: Rules | None = None,
        seed: int = 0,
        clock: Clock = time.perf_counter,
    ) -> None:
        self.make_player, self.only, self.clock = make_player, only, clock
        self.rng, self.info = np.random.default_rng(seed), dict(INFO)
        self.unread: dict[str, str] = {}  # INFO has no answer, so its faults wait for a move
        self.stones: dict[int, int] = {}  # the side on each taken cell
        self.has_started = False
        if only:
            self._load(only)

    def answers(self, text: Iterable[str]) -> Iterator[str]:
        """To the manager's lines, until END."""
        lines = takewhile(lambda line: line.upper() != "END", filter(None, map(str.strip, text)))
        for line in lines:
            command, rest = _first_word(line)
            try:
                if answer := self._answer(command.upper(), rest, lines):
                    yield answer
            except InputError as error:
                yield "ERROR " + " ".join(str(error).split())
            except EOFError:
                return

    def _answer(self, command: str, rest: str, lines: Iterator[str]) -> str | None:
        match command:
            case "ABOUT":
                return f'name="inarow", version="{inarow.__version__}"'
            case "INFO":
                self._note(*_first_word(rest))
                return None
            case "START":
                return self._start(*_numbers(r"(\d{1,9})", rest, "a size") * 2)
            case "RECTSTART":
                return self._start(*_numbers(CELL, rest, "a width and a height"))
            case "BOARD":
                return self._move(self._read_board(lines))
            case "RESTART":
                return self._start(self._board().columns, self.rules.rows)
            case "BEGIN":
                if self.stones:
                    raise InputError("BEGIN needs an empty board")
                return self._move({})
            case "TURN":
                return self._move(self._with_stone(self.stones, rest, OTHER))
            case "TAKEBACK":
                if not self.stones.pop(self._cell(rest), None):
                    raise InputError(f"there is no stone on {rest}")
                return "OK"
        return f"UNKNOWN command {command[:40]!a}"

    def _note(self, key: str, value: str) -> None:
        if (key := key.lower()) in (*INFO, "timeout_match", "time_left"):
            self.unread.pop(key, None)
            if not re.fullmatch(r"-?\d{1,20}", value):
                self.unread[key] = value
                return
            self.info[key] = int(value)

    def _start(self, columns: int, rows: int) -> str:
        rules = board_rules(rows, columns, 5, gravity=False)
        if self.only and rules != self.only:
            raise InputError(f"this engine plays {name_of(self.only)}, not {columns}x{rows}")
        if rules != getattr(self, "rules", None):
            self._load(rules)
        if self.stones:
            self.info.pop("time_left", None)  # which was the last game's
        self.stones, self.has_started = {}, True
        return "OK"

    def _load(self, rules: Rules) -> None:
        check_gomocup(rules)
        self.timed, self.rules = self.make_player(rules), rules
        # One move now compiles every kernel, and spares the first real one the wait.
        position = self._position({0: OTHER})
        ask(TimedPlayer(self.timed.player, 0, self.clock), position, np.random.default_rng(0))
        gc.freeze()  # a sweep over the libraries would stall a move

    def _board(self) -> Rules:
        if not self.has_started:
            raise InputError("no game has started: send START first")
        return self.rules

    def _cell(self, text: str) -> int:
        rules, (x, y) = self._board(), _numbers(CELL, text, "a cell such as 7,7")
        if x not in range(rules.columns) or y not in range(rules.rows):
            raise InputError(f"{x},{y} is off the board")
        return y * rules.columns + x

    def _with_stone(self, stones: dict[int, int], text: str, side: int) -> dict[int, int]:
        if (cell := self._cell(text)) in stones:
            raise InputError(f"{text} is taken")
        return stones | {cell: side}

    def _read_board(self, lines: Iterator[str]) -> dict[int, int]:
        given: list[str] = []
        while (line := next(lines, "")).upper() != "DONE":
            if not line:
                raise EOFError
            given.append(line)
        stones: dict[int, int] = {}
        for line in given:
            *_, side = _numbers(CELL + r"\s*,\s*([12])", line, "a cell and then 1 or 2")
            stones = self._with_stone(stones, line.rpartition(",")[0], side)
        return stones

    def _position(self, stones: dict[int, int]) -> Positions:
        places = reading_order(self.rules)
        sides = ([places[cell] for cell in stones if stones[cell] == side] for side in (OWN, OTHER))
        position = cell_sets(self.rules, sides).reshape(1, 2)
        if (states(self.rules, np.concatenate([position, position[:, ::-1]])) != ONGOING).any():
            raise InputError("the game is over")
        return position

    def _move(self, stones: dict[int, int]) -> str:
        started, rules, info = self.clock(), self._board(), self.info
        for key, value in self.unread.items():
            raise InputError(f"INFO {key} must be a whole number, not {value[:40]!a}")
        if info["rule"]:
            raise InputError(f"only rule 0 is played, where five or more win, not {info['rule']}")
        player, ms = self.timed.player, float(info["timeout_turn"])
        if info["max_node"] > 0:
            player = with_sims(player, min(info["max_node"], sims_of(player)))
        left = info.get("time_left", info.get("timeout_match", NO_LIMIT))
        if left > 0 or info.get("timeout_match") != 0:  # which means no limit
            ms = min(ms, left / MOVES_AHEAD)
        timed = TimedPlayer(player, min(SHARE * ms - MARGIN_MS, self.timed.ms), self.clock)
        move = int(ask(timed, self._position(stones), self.rng).moves[0])
        self.stones = stones | {move: OWN}
        # In case we are not told again.
        info["time_left"] = left - round(1000 * (self.clock() - started))
        return f"{move % rules.columns},{move // rules.columns}"


def _first_word(text: str) -> tuple[str, str]:
    first, rest, *_ = *text.split(maxsplit=1), "", ""
    return first, rest


def _numbers(pattern: str, text: str, wanted: str) -> list[int]:
    if not (found := re.fullmatch(pattern, text)):
        raise InputError(f"expected {wanted}, not {text[:40]!a}")
    return list(map(int, found.groups()))
