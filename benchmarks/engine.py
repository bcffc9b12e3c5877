"""A player against a Gomocup engine, with one thread each and the same mean CPU time a move.

Run as `python -m benchmarks.engine PROGRAM`. docs/engines.md has the rules of this measure.
"""

import argparse
import json
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import psutil

from inarow.data.inputs import programs_of_players
from inarow.evaluation.arena import NO_MOVE, Pairs, checked_choices, match_result
from inarow.game.board import Board
from inarow.game.positions import draw_seeds
from inarow.game.rules import Rules, name_of, rules_of
from inarow.players.base import Player
from inarow.players.engine import Engine, EnginePlayer
from inarow.players.factory import make_player
from inarow.players.registry import most_sims
from inarow.players.timed import sims_of, with_sims
from inarow.support.errors import InputError, run_command
from inarow.support.files import cache_folder, write_whole
from inarow.support.jobs import progress_bar
from inarow.tracking.store import locate_model

SEEDS = {"tune": 1, "report": 2}  # of the openings
CALIBRATION_SEED, CALIBRATION_PAIRS = 0, 3  # games that set the simulations, and do not count
STONES, SPREAD = range(3, 8), 3  # an opening's stones lie this near to a random cell
JUDGE_NODES = (10_000, 100_000)  # the short search only saves time
BALANCED = (200, 100)  # the largest evaluation after each, on Rapfi's scale
LEAST_GAMES, TOLERANCE = 200, 0.05  # for a figure that may be reported


@dataclass
class Cost:
    seconds: float = 0.0
    moves: int = 0
    sims: int = 0

    @property
    def ms(self) -> float:
        return 1000 * self.seconds / self.moves


def random_opening(rules: Rules, stones: int, rng: np.random.Generator) -> list[int]:
    places = np.indices((rules.rows, rules.columns)).reshape(2, -1).T
    near = np.abs(places - rng.choice(places)).max(axis=1) <= SPREAD
    return rng.choice(np.flatnonzero(near), stones, replace=False).tolist()


def balanced_openings(
    rules: Rules, is_balanced: Callable[[list[int]], bool], size: int, seed: int
) -> list[list[int]]:
    """As many of each length. A longer list starts with the shorter one."""
    rng, openings = np.random.default_rng(seed), dict[tuple, list[int]]()
    with progress_bar("openings", size, "openings") as bar:
        while len(openings) < size:
            moves = random_opening(rules, STONES[len(openings) % len(STONES)], rng)
            stones = frozenset(moves[::2]), frozenset(moves[1::2])
            if stones not in openings and is_balanced(moves):
                openings[stones] = moves
                bar.update()
    return list(openings.values())


def judged_openings(rules: Rules, judge: str, size: int, seed: int) -> list[list[int]]:
    """Kept on this machine, since judging takes longer than a match."""
    hashes = list(programs_of_players([f"engine:command={judge}"]).values())
    recipe = list(STONES), SPREAD, JUDGE_NODES, BALANCED
    file = cache_folder("openings", name_of(rules), hashes, recipe, seed) / "openings.json"
    if not file.exists() or len(json.loads(file.read_bytes())) < size:
        engines = [EnginePlayer(rules, judge, nodes).start() for nodes in JUDGE_NODES]

        def is_balanced(moves: list[int]) -> bool:
            limits = zip(engines, BALANCED, strict=True)
            return all(_imbalance(engine, moves) <= most for engine, most in limits)

        write_whole(file, json.dumps(balanced_openings(rules, is_balanced, size, seed)).encode())
    return json.loads(file.read_bytes())[:size]


def _imbalance(engine: Engine, moves: list[int]) -> float:
    engine.move(moves)
    if not (values := re.findall(r"\bEval [+-]?(M?\d+)", " ".join(engine.messages))):
        raise InputError("the judge prints no `MESSAGE ... Eval N`: name another with --judge")
    return int(values[-1]) if values[-1].isdecimal() else np.inf  # M is a forced win


class Duel:
    """Games one after another, in which the engine is told each move as in a tournament."""

    def __init__(self, rules: Rules, player: Player, engine: Engine, seed: int) -> None:
        self.rules, self.player, self.engine = rules, player, engine
        self.ours, self.theirs, self.rng = Cost(), Cost(), np.random.default_rng(seed)

    def play(self, openings: Sequence[list[int]]) -> Pairs:
        moves = np.full((len(openings), 2, self.rules.cells), NO_MOVE, np.int16)
        outcomes = np.zeros((len(openings), 2), np.int8)
        with progress_bar("match", len(openings), "pairs") as bar:
            for pair, opening in enumerate(openings):
                for side in (0, 1):
                    board = self._game(opening, side)
                    moves[pair, side, : len(board.actions)] = board.actions
                    outcomes[pair, side] = {side: 1, None: 0}.get(board.winner, -1)
                self._even_out()
                bar.update()
        return Pairs(moves, outcomes)

    def _game(self, opening: list[int], our_side: int) -> Board:
        board = Board(game=self.rules)
        for move in opening:
            board = board.apply(move)
        while not board.is_over:
            board = board.apply((self._ours if board.turn == our_side else self._theirs)(board))
        return board

    def _ours(self, board: Board) -> int:
        seeds, started = draw_seeds(self.rng, 1), time.process_time()
        move = checked_choices(self.rules, self.player, board.position, seeds).moves[0]
        self.ours.seconds += time.process_time() - started
        self.ours.moves += 1
        self.ours.sims += sims_of(self.player)
        return int(move)

    def _theirs(self, board: Board) -> int:
        self.engine.prepare(board.actions)  # a new game's set-up is no thinking time
        process = psutil.Process(self.engine.dialogue.process.pid)
        family = [process, *process.children(recursive=True)]  # it may be started by a script
        started = sum(sum(member.cpu_times()[:4]) for member in family)
        move = self.engine.move(board.actions)
        self.theirs.seconds += sum(sum(member.cpu_times()[:4]) for member in family) - started
        self.theirs.moves += 1
        return move

    def _even_out(self) -> None:
        """Sets the simulations that cost the engine's mean time, and make up for any gap so far."""
        if self.ours.sims:
            ratio = self.theirs.ms / self.ours.ms
            sims = self.ours.sims / self.ours.moves * ratio * np.clip(ratio**4, 0.8, 1.25)
            self.player = with_sims(self.player, int(np.clip(sims, 1, most_sims(self.rules))))


def measure(given: argparse.Namespace) -> None:
    if given.games % 2 or given.games < 2 or min(given.nodes, given.ms, given.seed) < 0:
        raise InputError("--games must be even and at least 2, and no number may be negative")
    rules = rules_of(given.game)
    player = make_player(rules, given.player, locate_model)
    engine = EnginePlayer(rules, given.engine, 0 if given.ms else given.nodes, given.ms)
    judge = given.judge or given.engine
    openings = judged_openings(rules, judge, given.games // 2, SEEDS[given.openings])
    duel = Duel(rules, player, engine.start(), given.seed)
    first = Board(game=rules).apply(0).position
    player.choose(first, np.zeros(1, np.int64))  # compiles
    duel.play(judged_openings(rules, judge, CALIBRATION_PAIRS, CALIBRATION_SEED))
    ours, theirs = duel.ours, duel.theirs = Cost(), Cost()
    pairs = duel.play(openings)

    result, first_score = match_result(pairs), ((pairs.outcomes * [1, -1]).mean() + 1) / 2
    low, high = result.score_interval
    limit = f"{given.ms:,} ms" if given.ms else f"{given.nodes:,} nodes"
    print(f"{given.player} against {given.engine} at {limit}, on the `{given.openings}` openings")
    print(f"  games            {result.wins} won, {result.draws} drawn, {result.losses} lost")
    print(f"  score            {result.score:.1%} (95% interval: {low:.1%} to {high:.1%})")
    print(f"  CPU a move       ours {ours.ms:.1f} ms, the engine's {theirs.ms:.1f} ms")
    print(f"  our simulations  {ours.sims / ours.moves:,.0f} a move")
    print(f"  the first player scored {first_score:.1%}")
    faults = {
        f"fewer than {LEAST_GAMES} games": given.games < LEAST_GAMES,
        "openings for tuning": given.openings != "report",
        "unequal CPU time": abs(ours.ms - theirs.ms) > TOLERANCE * theirs.ms,
    }
    if any(faults.values()):
        print(f"Not a figure to report: {', '.join(filter(faults.get, faults))}.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.engine", description=__doc__)
    parser.add_argument("engine", help="its path, with any arguments")
    parser.add_argument("--player", default="net", help="its sims are set to match the engine")
    parser.add_argument("--game", default="five_in_a_row")
    limit = parser.add_mutually_exclusive_group()
    limit.add_argument("--nodes", type=int, default=25_000, help="the engine's (default: 25000)")
    limit.add_argument("--ms", type=int, default=0, help="a limit in time in their place")
    parser.add_argument("--games", type=int, default=LEAST_GAMES)
    parser.add_argument("--openings", choices=SEEDS, default="tune")
    parser.add_argument("--judge", help="the engine that picks balanced openings, if another")
    parser.add_argument("--seed", type=int, default=0, help="for the player's chance")
    run_command(lambda: measure(parser.parse_args()))


if __name__ == "__main__":
    main()
