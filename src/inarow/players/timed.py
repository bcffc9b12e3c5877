"""A limit in time for any player that has `sims` or a `depth`.

It searches again and again, each time as far as the last search says will fit, and answers with the
last one that finished. So searches with no limit never look at a clock.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from inarow.game.positions import Floats, Positions, Seeds
from inarow.players.base import Choices, Player
from inarow.players.classic import MinimaxPlayer
from inarow.players.net import SearchPlayer
from inarow.search.minimax import moves_tried
from inarow.support.tables import join_rows

Clock = Callable[[], float]

MOST_GROWTH = 8  # of the simulations, since a short search says little about a far longer one
# Of the time left, the share that the next search is planned to take. A network's search can be
# cut off. The others run in one kernel, so they leave room for a wrong estimate.
SHARE_IF_CUT_OFF, SHARE = 0.8, 0.4


@dataclass(frozen=True)
class TimedPlayer:
    """Its answers depend on the machine's speed, and so not on the seed alone."""

    player: Player
    ms: float  # for each position
    clock: Clock = time.perf_counter

    def choose(self, positions: Positions, seeds: Seeds) -> Choices:
        if not len(positions) or not (sims_of(self.player) or hasattr(self.player, "depth")):
            return self.player.choose(positions, seeds)
        rows = (slice(i, i + 1) for i in range(len(positions)))
        return join_rows([self._deepen(positions[row], seeds[row]) for row in rows])

    def _deepen(self, position: Positions, seed: Seeds) -> Choices:
        player: Any = self.player
        started = self.clock()
        deadline, effort = started + self.ms / 1000, 1
        choices = _with_effort(player, effort).choose(position, seed)
        share = SHARE
        if isinstance(player, SearchPlayer):
            player, share = self._cut_off(player, deadline), SHARE_IF_CUT_OFF
        with suppress(TimeoutError):
            while True:
                now = self.clock()
                room = share * (deadline - now) / max(now - started, 1e-6)
                if (more := _next_effort(player, effort, room)) <= effort:
                    break
                started, effort = now, more
                choices = _with_effort(player, effort).choose(position, seed)
        return choices

    def _cut_off(self, player: SearchPlayer, deadline: float) -> SearchPlayer:
        def evaluate(positions: Positions) -> tuple[Floats, Floats]:
            if self.clock() >= deadline:
                raise TimeoutError
            return player.evaluate(positions)

        return replace(player, evaluate=evaluate)


def sims_of(player: Player) -> int:
    """0 for a player that has none."""
    return player.settings.sims if isinstance(player, SearchPlayer) else getattr(player, "sims", 0)


def with_sims(player: Any, sims: int) -> Player:
    if isinstance(player, SearchPlayer):
        return replace(player, settings=player.settings._replace(sims=sims))
    return replace(player, sims=sims) if sims_of(player) else player


def _with_effort(player: Any, effort: int) -> Player:
    return with_sims(player, effort) if sims_of(player) else replace(player, depth=effort)


def _next_effort(player: Any, effort: int, room: float) -> int:
    """The simulations or the depth that take `room` times as long as `effort` did, at most."""
    if sims := sims_of(player):
        return min(sims, int(effort * min(room, MOST_GROWTH)))
    rules = player.rules
    branching = moves_tried(rules) if isinstance(player, MinimaxPlayer) else rules.moves
    return min(player.depth, effort + (room >= branching))
