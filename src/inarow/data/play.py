"""Playing games in bulk to learn from. All games of a shard move together, ply by ply."""

import numpy as np

from inarow.data.games import POLICY_SCALE, VALUE_SCALE, Games, Kind, blank_games
from inarow.game.positions import (
    LOST,
    ONGOING,
    Moves,
    Positions,
    after,
    draw_seeds,
    empty_boards,
    random_moves,
    states,
)
from inarow.game.rules import CONNECT_FOUR, Rules
from inarow.players.base import Choices, Player
from inarow.settings.schema import ExplorationSettings

GAMES_PER_SHARD = 1000


def shard_sizes(games: int, rules: Rules) -> list[int]:
    """Cuts by the games and the board alone, so that results do not depend on the workers."""
    # A game's policies take room, and its moves time, with the square of the board's size.
    most = max(1, int(GAMES_PER_SHARD * min(1, CONNECT_FOUR.cells / rules.cells) ** 2))
    shards = -(-games // most)
    return [(games + shard) // shards for shard in range(shards)]


def play_games(
    rules: Rules,
    player: Player,
    opponent: Player | None,
    exploration: ExplorationSettings,
    size: int,
    rng: np.random.Generator,
) -> Games:
    """The player takes both sides, or else moves first in every other game."""
    games = blank_games(rules, size)
    # A small board would be full before the player had a turn.
    longest_opening = min(exploration.opening_plies, rules.cells * 6 // 7)
    openings = rng.integers(longest_opening + 1, size=size)
    rows, positions = np.arange(size), empty_boards(size, rules)
    for ply in range(rules.cells)[: exploration.most_plies]:
        seeds = draw_seeds(rng, len(rows))
        moves = random_moves(rules, positions, seeds, ply > 0 or not exploration.open_anywhere)
        ours = ply >= openings[rows]
        stopped = np.zeros(len(rows), np.bool_)
        if opponent and (theirs := ours & ((rows + ply) % 2 == 1)).any():
            ours &= ~theirs
            moves[theirs] = opponent.choose(positions[theirs], seeds[theirs]).moves
            games.kinds[rows[theirs], ply] = Kind.OPPONENT
        if ours.any():
            choices = player.choose(positions[ours], seeds[ours])
            moves[ours] = _explore(rules, positions[ours], choices, exploration, rng)
            cells = rows[ours], ply
            games.kinds[cells] = np.where(moves[ours] == choices.moves, Kind.BEST, Kind.EXPLORED)
            games.values[cells] = np.rint(choices.values * VALUE_SCALE)
            games.policies[cells] = np.rint(choices.policy * POLICY_SCALE)
            clear = np.abs(choices.values) >= exploration.clear_value
            stopped[ours] = clear & (rng.random(len(clear)) < exploration.stop_chance)
        games.moves[rows, ply], games.lengths[rows] = moves, ply + 1

        positions = after(rules, positions, moves)
        state = states(rules, positions)
        over = state != ONGOING
        games.results[rows[over]] = np.where(state[over] == LOST, (-1) ** ply, 0)
        rows, positions = rows[~(over | stopped)], positions[~(over | stopped)]
        if not len(rows):
            break
    return games


def _explore(
    rules: Rules,
    positions: Positions,
    choices: Choices,
    exploration: ExplorationSettings,
    rng: np.random.Generator,
) -> Moves:
    size = len(positions)
    cumulative = choices.policy.cumsum(axis=1)
    sampled = (cumulative > rng.random((size, 1)) * cumulative[:, -1:]).argmax(axis=1)
    moves = np.where(rng.random(size) < exploration.sampled_moves, sampled, choices.moves)
    at_random = random_moves(rules, positions, draw_seeds(rng, size), False)
    return np.where(rng.random(size) < exploration.random_moves, at_random, moves)
