"""Self-play beside pgx and mctx, with a network of the same size and as many simulations."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import jax
import jax.numpy as jnp
import mctx
import pgx
from pgx.experimental import auto_reset

import inarow_pipelines  # noqa: F401  (it tunes the garbage collector, as for any training)
from benchmarks.rows import Row
from inarow.data.play import GAMES_PER_SHARD
from inarow.game.rules import CONNECT_FOUR
from inarow.network.architecture import build_network, load_weights
from inarow.network.dense import dense_network
from inarow.network.model import CHAMPION, find_model, read_card
from inarow.settings.schema import TrainingSettings
from inarow.support.jobs import run_in_threads, worker_count
from inarow.training.sources import PlayedGames, searcher

ROUNDS = 7
SHARDS = 10
PEER_BATCH_SIZES = (64, 256, 1024)
PEER_SECONDS = 1.0

Layers = list[tuple[jax.Array, jax.Array]]


def measure() -> list[Row]:
    """Both use every core. Ours plays training games with the champion."""
    folder = find_model(CONNECT_FOUR, CHAMPION)
    settings = TrainingSettings(
        layers=read_card(folder).settings["layers"], games=SHARDS * GAMES_PER_SHARD
    )
    network = build_network(CONNECT_FOUR, settings.layers, 0)
    load_weights(network, folder)
    shapes = [tuple(weights.shape) for weights in network.get_weights()[::2]]
    task = (
        f"self-play, layers {settings.layers}, {settings.sims} simulations, {worker_count()} cores"
    )
    peers = _peer_timers(shapes, settings.sims)
    # In turns, so that a spell of a slow machine hits both.
    rounds = [[_our_rate(network, settings), *(timer() for timer in peers)] for _ in range(ROUNDS)]
    ours, *by_batch_size = map(median, zip(*rounds, strict=True))
    theirs = max(by_batch_size)
    return [Row(task, "evaluations/s", ours, "pgx + mctx", theirs)]


def _our_rate(network: Any, settings: TrainingSettings) -> float:
    """Counts only what the network really evaluates, and no answer from the search's cache."""
    compiled, batches = dense_network(CONNECT_FOUR, network.get_weights()), []

    def counting(positions: Any) -> Any:
        batches.append(len(positions))
        return compiled(positions)

    def seconds(evaluate: Any) -> float:
        source = PlayedGames(CONNECT_FOUR, settings, 0, find_model)
        jobs = source.jobs(1, lambda: partial(searcher, CONNECT_FOUR, settings, evaluate))
        start = time.perf_counter()
        list(run_in_threads(jobs))
        return time.perf_counter() - start

    seconds(counting)  # the same games, since a search that stays in its kernel cannot be counted
    return sum(batches) / seconds(compiled)


def _peer_timers(layer_shapes: list[tuple[int, int]], sims: int) -> list[Callable[[], float]]:
    """For each batch size. Each gives evaluations a second, on every core that XLA can use.

    The shapes are each dense layer's inputs and outputs, and the last gives policy and value.
    """
    with jax.default_device(jax.devices("cpu")[0]):
        keys = jax.random.split(jax.random.key(0), len(layer_shapes))
        layers = [
            (jax.random.normal(key, shape) / shape[0] ** 0.5, jnp.zeros(shape[1]))
            for key, shape in zip(keys, layer_shapes, strict=True)
        ]
        return [_peer_timer(layers, sims, size) for size in PEER_BATCH_SIZES]


def _peer_timer(layers: Layers, sims: int, batch_size: int) -> Callable[[], float]:
    game = pgx.make("connect_four")
    play_move = jax.jit(_peer_move(game, sims))
    key = jax.random.key(1)
    states = jax.jit(jax.vmap(game.init))(jax.random.split(key, batch_size))
    for _ in range(2):  # compiles, and again if a step changes the states' types
        states, key = jax.block_until_ready(play_move(layers, states, key))

    def rate() -> float:
        nonlocal states, key
        moves, start = 0, time.perf_counter()
        while (seconds := time.perf_counter() - start) < PEER_SECONDS:
            states, key = jax.block_until_ready(play_move(layers, states, key))
            moves += batch_size
        return moves * (sims + 1) / seconds  # the root is evaluated too

    return rate


def _peer_move(game: pgx.Env, sims: int) -> Callable[..., Any]:
    """One searched move in each game of a batch, the way pgx's AlphaZero example plays."""

    def expand(layers: Layers, _: jax.Array, moves: jax.Array, states: pgx.State) -> Any:
        movers = states.current_player
        states = jax.vmap(game.step)(states, moves)
        logits, values = _peer_network(layers, states)
        output = mctx.RecurrentFnOutput(
            reward=states.rewards[jnp.arange(len(moves)), movers],
            discount=jnp.where(states.terminated, 0.0, -1.0),
            prior_logits=logits,
            value=jnp.where(states.terminated, 0.0, values),
        )
        return output, states

    def play_move(layers: Layers, states: pgx.State, key: jax.Array) -> Any:
        key, search_key, reset_key = jax.random.split(key, 3)
        logits, values = _peer_network(layers, states)
        root = mctx.RootFnOutput(prior_logits=logits, value=values, embedding=states)
        moves = mctx.gumbel_muzero_policy(
            layers, search_key, root, expand, sims, invalid_actions=~states.legal_action_mask
        ).action
        step = jax.vmap(auto_reset(game.step, game.init))
        return step(states, moves, jax.random.split(reset_key, len(moves))), key

    return play_move


def _peer_network(layers: Layers, states: pgx.State) -> tuple[jax.Array, jax.Array]:
    signal = states.observation.reshape(len(states.observation), -1).astype(jnp.float32)
    for weights, biases in layers:
        # Repeating or cutting a layer's inputs lets any shapes follow one another, and spares
        # the peer the cost of computing features.
        width = len(weights)
        inputs = jnp.tile(signal, (1, -(-width // signal.shape[1])))[:, :width]
        outputs = inputs @ weights + biases
        signal = jax.nn.relu(outputs)
    legal = states.legal_action_mask
    logits = jnp.where(legal, outputs[:, : legal.shape[1]], jnp.finfo(jnp.float32).min)
    return logits, jnp.tanh(outputs[:, -1])
