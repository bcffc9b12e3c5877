"""Matches between two players. Each opening is played twice, with colours swapped."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from inarow.evaluation.statistics import (
    Interval,
    OpenInterval,
    across_seeds,
    elo_interval,
    elo_of,
    score_interval,
    within_unit,
)
from inarow.game.notation import move_names
from inarow.game.positions import (
    LOST,
    ONGOING,
    Positions,
    Seeds,
    after,
    draw_seeds,
    empty_boards,
    legal_moves,
    random_moves,
    states,
    symmetric_keys,
)
from inarow.game.rules import Rules
from inarow.players.base import Choices, Player, check_opening
from inarow.support.errors import InputError
from inarow.support.jobs import Job
from inarow.support.tables import join_rows, take_rows

MOST_GAMES = 1_000_000
NO_MOVE = -1


class Pairs(NamedTuple):
    """In each pair's game 0 player A has the first player's stones, and in game 1 B has."""

    moves: NDArray[np.int16]  # (pairs, 2, cells), then NO_MOVE
    outcomes: NDArray[np.int8]  # (pairs, 2) for A: 1, 0 or -1

    def scores(self) -> NDArray[np.float64]:
        """A's share of the points in each pair."""
        return (self.outcomes.mean(axis=1) + 1) / 2

    def without_repeats(self) -> Pairs:
        """A repeated pair is no further evidence, so intervals go by these."""
        return take_rows(self, _distinct_rows(self.moves))


class Record(BaseModel):
    wins: int
    draws: int
    losses: int
    distinct_games: int


class MatchResult(Record):
    """From A's side."""

    games: int
    score: float  # a win is 1 and a draw a half
    score_interval: Interval
    elo: float
    elo_interval: OpenInterval
    as_first: Record
    as_second: Record


def checked_choices(
    rules: Rules, player: Player, positions: Positions, seeds: Seeds, role: str = "the player"
) -> Choices:
    """Every answer that is scored comes through here, since the rules take moves on trust."""
    legal = legal_moves(rules, positions)
    choices = player.choose(positions, seeds)
    if fault := _fault(rules, legal, choices):
        raise InputError(f"{role}, {getattr(player, 'name', type(player).__name__)}, {fault}")
    return choices


def _fault(rules: Rules, legal: NDArray[np.bool_], choices: Choices) -> str | None:
    if not isinstance(choices, Choices):
        return f"must answer with Choices, not {type(choices).__name__}"
    rows, table = legal.shape[:1], legal.shape
    for field, given, shape in zip(
        Choices._fields, choices, (rows, table, table, rows), strict=True
    ):
        if not isinstance(given, np.ndarray) or given.shape != shape:
            found = getattr(given, "shape", type(given).__name__)
            return f"must give {field} as an array of shape {shape}, not {found}"
    moves = choices.moves
    if moves.dtype.kind not in "iu":
        return f"must give moves as integers, not {moves.dtype}"
    if (outside := (moves < 0) | (moves >= rules.moves)).any():
        return f"played an illegal move: {moves[outside][0]} is not from 0 to {rules.moves - 1}"
    if (taken := ~legal[np.arange(len(moves)), moves]).any():
        move = moves[taken][0]
        place = "column {} is full" if rules.gravity else "cell {} is taken"
        return f"played an illegal move: {move}, but {place.format(move_names(rules)[move])}"
    return None


@dataclass(frozen=True)
class Match:
    rules: Rules
    a: Player
    b: Player
    games: int
    opening_plies: int
    seed: int

    def jobs(self, name: str, pairs_per_job: int) -> list[Job]:
        """Each gives `Pairs`. How the match is cut into jobs does not change its games."""
        if self.games % 2 or not 2 <= self.games <= MOST_GAMES:
            raise InputError(
                f"games come in pairs, so their number must be even, from 2 to {MOST_GAMES:,}, "
                f"not {self.games}"
            )
        rng = np.random.default_rng(self.seed)
        openings = random_openings(self.rules, self.games // 2, self.opening_plies, rng)
        seeds = draw_seeds(rng, self.games).reshape(-1, 2)
        cuts = [slice(i, i + pairs_per_job) for i in range(0, len(openings), pairs_per_job)]
        return [
            Job(name, partial(self._play, openings[cut], seeds[cut]), portable=True) for cut in cuts
        ]

    def _play(self, openings: NDArray[np.int64], seeds: NDArray[np.int64]) -> Pairs:
        rules, size = self.rules, seeds.size
        record = np.full((size, rules.cells), NO_MOVE, np.int16)
        outcomes = np.zeros(size, np.int8)
        rows, positions = np.arange(size), empty_boards(size, rules)
        for ply in range(record.shape[1]):
            a_moves = (rows + ply) % 2 == 0
            moves = np.empty(len(rows), np.int64)
            if ply < self.opening_plies:
                moves[:] = openings[rows // 2, ply]
            else:
                for side, player, turn in (("A", self.a, a_moves), ("B", self.b, ~a_moves)):
                    if turn.any():
                        asked = positions[turn], seeds.ravel()[rows[turn]] ^ ply
                        moves[turn] = checked_choices(rules, player, *asked, f"player {side}").moves
            record[rows, ply] = moves
            positions = after(rules, positions, moves)
            state = states(rules, positions)
            outcomes[rows] = (state == LOST) * np.where(a_moves, 1, -1)
            rows, positions = rows[state == ONGOING], positions[state == ONGOING]
        return Pairs(record.reshape(len(openings), 2, -1), outcomes.reshape(-1, 2))


def match_result(*by_seed: Pairs) -> MatchResult:
    """Of one match, or of the same match played by models from several training seeds."""
    pairs = join_rows(by_seed)
    score, games = float(pairs.scores().mean()), pairs.outcomes.size
    low, high = share_interval(pairs, [part.scores() for part in by_seed])
    return MatchResult(
        **_record(pairs, slice(None)).model_dump(),
        games=games,
        score=score,
        score_interval=(low, high),
        elo=elo_of(score, games),
        elo_interval=elo_interval((low, high)),
        as_first=_record(pairs, slice(0, 1)),
        as_second=_record(pairs, slice(1, 2)),
    )


def share_interval(pairs: Pairs, by_seed: Sequence[NDArray[np.float64]]) -> Interval:
    """For the mean of a share of each pair, such as its points or its wins."""
    luck = score_interval(np.concatenate(by_seed), len(pairs.without_repeats().moves))
    return within_unit(across_seeds(luck, [shares.mean() for shares in by_seed]))


def _record(pairs: Pairs, colours: slice) -> Record:
    losses, draws, wins = np.bincount(pairs.outcomes[:, colours].ravel() + 1, minlength=3).tolist()
    games = pairs.moves[:, colours].reshape(-1, pairs.moves.shape[-1])
    return Record(wins=wins, draws=draws, losses=losses, distinct_games=len(_distinct_rows(games)))


def _distinct_rows(table: NDArray) -> list[int]:
    return list({row.tobytes(): number for number, row in enumerate(table)}.values())


def random_openings(
    rules: Rules, size: int, plies: int, rng: np.random.Generator
) -> NDArray[np.int64]:
    """Moves with shape (size, plies), to unfinished positions that repeat as little as they can."""
    check_opening(rules, plies)
    tries = 4 * size + 1000
    moves, positions = np.empty((tries, plies), np.int64), empty_boards(tries, rules)
    for ply in range(plies):
        moves[:, ply] = random_moves(rules, positions, draw_seeds(rng, len(moves)), True)
        positions = after(rules, positions, moves[:, ply].copy())
        ongoing = states(rules, positions) == ONGOING
        moves, positions = moves[ongoing], positions[ongoing]
    if not len(moves):
        raise InputError(f"random games on this board are over within an opening of {plies} plies")
    _, distinct = np.unique(symmetric_keys(rules, positions), return_index=True)
    return moves[np.resize(np.sort(distinct), size)]
