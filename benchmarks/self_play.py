"""Self-play by `gumbel`, without learning.

The sparse network runs on one core. The residual one runs on Connect Four beside mctx with Pgx: one network,
one batch, one budget, every core.
"""

import time
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import mctx
import numpy as np
import pgx
import torch
from pgx.experimental import auto_reset

import framework
from framework import Table
from framework.plugins.alphazero import PolicyValueNetwork
from framework.plugins.alphazero.replay import PositionBuffer
from framework.plugins.alphazero.residual import SUMMARY_PLANES
from framework.plugins.alphazero.search import make_search
from framework.plugins.alphazero.self_play import ROUND_MOVES, BatchedSelfPlay, CompiledSelfPlay
from framework.testing import trial_run

# Channels, blocks, games at once and simulations. The first row has the residual network's defaults.
CASES = ((32, 3, 128, 16), (32, 3, 32, 64), (64, 4, 64, 16), (8, 1, 256, 32))
WARM_UP_MOVES, MOVES, TURNS = 16, ROUND_MOVES, 5
SPARSE_GAMES = {"connect_four": {}, "breakthrough": {}, "reversi": {}, "hex": {"size": 9}, "yavalath": {}}
SPARSE_SECONDS = 2


def sparse_speed(name: str, **board: int) -> float:
    """Simulations a second of CPU time, with the learner's defaults, up to the replay."""
    game = framework.make("env", name, **board)
    recipe, options = framework.make("learner", "alphazero").settled(game)
    search = make_search(options.self_play, "self_play").guided_by(PolicyValueNetwork.for_game(recipe, game))
    with trial_run() as run:
        games = CompiledSelfPlay(game, options, search, PositionBuffer(game, 100_000), 0, run)
        lengths = games.play(0, lambda: None)  # compiles
        started, warm = time.process_time(), len(lengths)
        while (spent := time.process_time() - started) < SPARSE_SECONDS:
            lengths += games.play(len(lengths), lambda: None)
    return sum(lengths[warm:]) * options.self_play["iterations"] / spent


def in_jax(network: PolicyValueNetwork) -> Callable[[Any], Any]:
    """The same function of the same weights, on Pgx's observations."""
    weights = {name: jnp.array(tensor.numpy()) for name, tensor in network.body.state_dict().items()}
    places = network.body.places.numpy()

    def convolve(name: str, planes: Any) -> Any:
        kernel, layout = weights[f"{name}.weight"].transpose(2, 3, 1, 0), ("NHWC", "HWIO", "NHWC")
        sums = jax.lax.conv_general_dilated(planes, kernel, (1, 1), "SAME", dimension_numbers=layout)
        return sums + weights[f"{name}.bias"]

    def dense(name: str, inputs: Any) -> Any:
        return inputs @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def forward(observations: Any) -> Any:
        count, stones = len(observations), observations[:, ::-1].astype(jnp.float32)  # our rows go upwards
        filled = stones.sum(-1, keepdims=True)
        landing = (1 - filled) * jnp.concatenate([jnp.ones_like(filled[:, :1]), filled[:, :-1]], 1)
        planes = jax.nn.relu(convolve("stem", jnp.concatenate([stones, jnp.ones_like(filled), landing], -1)))
        for layer in range(0, len(network.body.tower), 2):
            inner = jax.nn.relu(convolve(f"tower.{layer}", planes))
            planes = jax.nn.relu(planes + convolve(f"tower.{layer + 1}", inner))
        by_cell = dense("by_cell", planes)
        whole = jnp.concatenate([by_cell[..., :SUMMARY_PLANES].reshape(count, -1), planes.mean((1, 2))], 1)
        overall = dense("overall", jax.nn.relu(dense("summary", whole)))
        return by_cell.reshape(count, -1)[:, places].sum(2), jnp.tanh(overall[:, 0])

    return forward


def check_that_they_agree(network: PolicyValueNetwork) -> None:
    game, theirs = framework.make("env", "connect_four"), pgx.make("connect_four")
    state, their_state = game.initial_state(), theirs.init(jax.random.key(0))
    for column in (3, 3, 2, 6, 2):
        state, their_state = game.step(state, column), theirs.step(their_state, column)
    ours = network.evaluate(game.observe(state.position, state.mover).reshape(1, -1))
    for own, other in zip(ours, in_jax(network)(their_state.observation[None]), strict=True):
        np.testing.assert_allclose(own, other, atol=1e-4)


def our_move(network: PolicyValueNetwork, games: int, simulations: int) -> Callable[[], object]:
    game = framework.make("env", "connect_four")
    options = framework.make("learner", "alphazero", worlds=games, random_moves=0, channels=1).settled(game)[
        1
    ]
    search = framework.make("planner", "gumbel", iterations=simulations, full=True, least_spread=1e-8)
    return BatchedSelfPlay(
        game, options, search.guided_by(network), PositionBuffer(game, 100_000), seed=0
    ).move


def their_move(network: PolicyValueNetwork, games: int, simulations: int) -> Callable[[], object]:
    game, forward = pgx.make("connect_four"), in_jax(network)

    def expand(parameters: None, key: Any, action: Any, state: Any) -> Any:
        mover, state = state.current_player, jax.vmap(game.step)(state, action)
        logits, values = forward(state.observation)
        output = mctx.RecurrentFnOutput(
            reward=state.rewards[jnp.arange(games), mover],
            discount=jnp.where(state.terminated, 0.0, -1.0),
            prior_logits=jnp.where(state.legal_action_mask, logits, -1e9),
            value=jnp.where(state.terminated, 0.0, values),
        )
        return output, state

    def step(state: Any, key: Any) -> Any:
        key, searching, resetting = jax.random.split(key, 3)
        logits, values = forward(state.observation)
        root = mctx.RootFnOutput(prior_logits=logits, value=values, embedding=state)
        found = mctx.gumbel_muzero_policy(
            None, searching, root, expand, simulations, ~state.legal_action_mask
        )
        play = jax.vmap(auto_reset(game.step, game.init))
        return play(state, found.action, jax.random.split(resetting, games)), key, found.action_weights

    compiled_step, key = jax.jit(step), jax.random.key(0)
    state = jax.vmap(game.init)(jax.random.split(key, games))

    def move() -> None:
        nonlocal state, key
        state, key, _ = jax.block_until_ready(compiled_step(state, key))

    return move


def seconds(move: Callable[[], object], moves: int) -> float:
    started = time.perf_counter()
    for _ in range(moves):
        move()
    return time.perf_counter() - started


def main() -> None:
    speeds = [(name, f"{sparse_speed(name, **board):,.0f}") for name, board in SPARSE_GAMES.items()]
    print(Table("Self-play with the sparse network, on one core", ("game", "simulations a second"), speeds))
    rows = []
    for channels, blocks, games, simulations in CASES:
        network = PolicyValueNetwork.for_game(
            framework.make("network", "residual", channels=channels, blocks=blocks),
            framework.make("env", "connect_four"),
        )
        for layer in network.body.tower[1::2]:  # zeros would hide a mistake in the copy
            torch.nn.init.normal_(layer.get_parameter("weight"), std=0.02)
        check_that_they_agree(network)
        moves = [side(network, games, simulations) for side in (our_move, their_move)]
        for move in moves:
            seconds(move, WARM_UP_MOVES)
        spent = np.sum([[seconds(move, MOVES) for move in moves] for _ in range(TURNS)], 0)
        ours, theirs = TURNS * MOVES * games * simulations / spent
        figures = (f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.2f}x")
        rows.append((f"{blocks} x {channels}", str(games), str(simulations), *figures))
    header = ("blocks x channels", "games", "simulations", "gumbel", "mctx", "ratio")
    print(Table("Simulations a second in Connect Four self-play", header, rows))
