"""Many episodes of one environment, stepped together."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..agents import Agent
from ..base.errors import UsageError
from ..base.seeds import derive_seed
from ..base.workers import stop_if_asked
from ..environment import EVERYONE, NOBODY, Environment, Position, State
from . import call
from .jit import Array, Record, compiled, layout
from .streams import STREAM, mix

MAX_EMPTY_EPISODES = 1000
EPISODE = layout(seed=np.int64, mover=np.int64, moves=np.int64, terminated=np.bool_, truncated=np.bool_)


class Stepper(Protocol):
    """Plays all the episodes of one batch in its own way, where calling the rules one by one is slow.

    An environment offers it with a method `stepper()`, which gives a new one. It keeps the batch's
    `movers`, `moves`, `terminated`, `truncated` and `rewards` up to date, and checks what it writes there.
    """

    def reset(self, batch: "Batch", slots: list[int], seeds: list[int]) -> None:
        """Starts an episode in each of these slots. The first call names them all, in order."""

    def step(self, batch: "Batch", actions: NDArray[np.int64]) -> int:
        """Plays `actions[slot, player]`. Returns the first slot whose action is illegal, or -1."""

    def legal(self, batch: "Batch", player: int) -> NDArray[np.bool_]: ...

    def observe(self, player: int) -> NDArray[np.float32]: ...

    def position(self, slot: int) -> Position: ...


class Batch:
    """Slots that each hold an episode with its own random streams.

    Nothing resets by itself: a finished episode keeps its last state, so a transition always has its
    true next observation and mask.
    """

    def __init__(self, env: Environment, seeds: Sequence[int]) -> None:
        size = len(seeds)
        self.env = env
        self._stepper: Stepper | None = env.stepper() if hasattr(env, "stepper") else None
        self._states = env.rules.new_states(size)
        self.rewards = np.zeros((size, env.players))  # of the last step
        self.returns = np.zeros((size, env.players))
        self.agent_streams = np.zeros(size, STREAM)  # for agents that act on the whole batch
        self._streams = np.zeros(size, STREAM)
        self._episodes = np.zeros(size, EPISODE)
        self.movers, self.moves = self._episodes["mover"], self._episodes["moves"]
        self.terminated, self.truncated = self._episodes["terminated"], self._episodes["truncated"]
        self._listed, odds = np.zeros(env.actions, np.int32), np.zeros(env.actions)
        self._stepping = self._states, self._episodes, self._streams, self._listed, odds
        self.reset(np.arange(size), seeds)

    def __len__(self) -> int:
        return len(self._states)

    @property
    def states(self) -> Array:
        """A flat state in each row, for compiled loops."""
        if self._stepper:
            for slot, state in enumerate(self._states):
                self.env.rules.store(self._stepper.position(slot), state)
        return self._states

    @property
    def running(self) -> NDArray[np.bool_]:
        return ~(self.terminated | self.truncated)

    def waiting_for(self, player: int) -> NDArray[np.bool_]:
        return self.running & ((self.movers == player) | (self.movers == EVERYONE))

    def reset(self, slots: NDArray[np.intp], seeds: Sequence[int]) -> None:
        """Start an episode in each slot. One may be over at once."""
        self._episodes["seed"][slots] = seeds
        _begin(slots, self._episodes, self.agent_streams, self.returns)
        if self._stepper:
            return self._stepper.reset(self, np.asarray(slots).tolist(), [*map(int, seeds)])
        with self.env.rules as rules:
            return _reset(rules, slots, self.returns, *self._stepping)

    def restart(self, new_seeds: Callable[[int], Sequence[int]]) -> None:
        """Replace every finished episode with one that has a move to make. `new_seeds` is given a count."""
        for _ in range(MAX_EMPTY_EPISODES):
            if not len(slots := (self.terminated | self.truncated).nonzero()[0]):
                return
            self.reset(slots, new_seeds(len(slots)))
        raise UsageError(f"Episodes of {self.env.name} are over before their first move. Check its options.")

    def step(self, actions: NDArray[np.int64]) -> None:
        """Play `actions[slot, player]` for whoever moves in each running episode."""
        actions = np.ascontiguousarray(actions, np.int64).reshape(len(self), self.env.players)
        if self._stepper:
            slot = self._stepper.step(self, actions)
        else:
            with self.env.rules as rules:
                slot = _step(rules, actions, self.rewards, *self._stepping)
        if slot >= 0:
            raise UsageError(
                f"An agent chose an illegal action in {self.env.name}: {actions[slot].tolist()}."
            )
        self.returns += self.rewards

    def play(self, seats: Sequence[Agent]) -> Iterator[None]:
        """Let an agent per player finish every episode, pausing after each step."""
        actions = np.zeros((len(self), self.env.players), np.int64)
        while self.running.any():
            for player, agent in enumerate(seats):
                actions[:, player] = agent.act(self, player)
            self.step(actions)
            stop_if_asked()
            yield

    def finish(self, seats: Sequence[Agent]) -> None:
        """`play` without the pauses."""
        for _ in self.play(seats):
            pass

    def legal(self, player: int) -> NDArray[np.bool_]:
        """Masks of shape [slots, actions]; empty where the episode is terminal or another player moves."""
        if self._stepper:
            return self._stepper.legal(self, player)
        masks = np.zeros((len(self), self.env.actions), np.bool_)
        with self.env.rules as rules:
            _mask(rules, self.states, self._episodes, player, self._listed, masks)
        return masks

    def observe(self, player: int) -> NDArray[np.float32]:
        """Flat observations, one row per slot."""
        if not self.env.observation_shape:
            raise UsageError(f"{self.env.name} has no numeric observations.")
        if self._stepper:
            return self._stepper.observe(player)
        out = np.empty((len(self), math.prod(self.env.observation_shape)), np.float32)
        with self.env.rules as rules:
            _observe(rules, self.states, player, out)
        return out

    def arrays(self) -> dict[str, Array]:
        """All that a checkpoint needs where `env.rules.flat`. Assign into these arrays to restore it."""
        streams = {"streams": self._streams, "agent_streams": self.agent_streams}
        return {"states": self.states, "episodes": self._episodes, "returns": self.returns, **streams}

    def measures(self) -> dict[str, list[float]]:
        """By name, a value per slot that has one: the environment's own measures, and player 0's `return`."""
        columns: dict[str, list[float]] = {}
        for slot in range(len(self)):
            for name, value in self.env.measure(self.state(slot)).items():
                columns.setdefault(name, []).append(value)
        return columns | {"return": self.returns[:, 0].tolist()}

    def state(self, slot: int) -> State:
        stepper, moves = self._stepper, int(self.moves[slot])
        position = stepper.position(slot) if stepper else self.env.rules.fetch(self._states[slot])
        seed = derive_seed(self._episodes["seed"][slot], "move", moves)
        return State(position, int(self.movers[slot]), tuple(self.returns[slot].tolist()), moves, seed)


@compiled
def _begin(slots: Array, episodes: Array, agent_streams: Array, returns: Array) -> None:
    for slot in slots:
        episode = episodes[slot]
        episode.moves, episode.terminated, episode.truncated = 0, False, False
        agent_streams[slot].state = mix(~episode.seed)
        returns[slot] = 0.0


@compiled
def _reset(
    rules: Record,
    slots: Array,
    returns: Array,
    states: Array,
    episodes: Array,
    streams: Array,
    listed: Array,
    odds: Array,
) -> None:
    for slot in slots:
        episode, rng = episodes[slot], streams[slot]
        rng.state = episode.seed
        call.reset(rules, states[slot], rng)
        episode.mover = call.settle(rules, states[slot], returns[slot], rng, listed, odds)
        episode.terminated = episode.mover == NOBODY


@compiled
def _step(
    rules: Record,
    actions: Array,
    rewards: Array,
    states: Array,
    episodes: Array,
    streams: Array,
    listed: Array,
    odds: Array,
) -> int:
    """Returns the first slot whose action is illegal, or -1."""
    for slot in range(len(states)):
        episode, state, rng = episodes[slot], states[slot], streams[slot]
        rewards[slot] = 0.0
        if episode.terminated or episode.truncated:
            continue
        joint, digit = 0, 1
        for player in range(rules.players):
            if episode.mover in (player, EVERYONE):
                if not call.is_legal(rules, state, player, actions[slot, player], listed):
                    return slot
                joint += digit * actions[slot, player]
                digit *= rules.actions
        call.apply(rules, state, joint, rewards[slot], rng)
        episode.mover = call.settle(rules, state, rewards[slot], rng, listed, odds)
        episode.moves += 1
        episode.terminated = episode.mover == NOBODY
        is_cut = episode.moves >= rules.move_limit or call.is_cut(rules, state)
        episode.truncated = is_cut and not episode.terminated
    return -1


@compiled
def _mask(rules: Record, states: Array, episodes: Array, player: int, listed: Array, masks: Array) -> None:
    for slot in range(len(states)):
        if episodes[slot].mover in (player, EVERYONE):
            for index in range(call.legal(rules, states[slot], player, listed)):
                masks[slot, listed[index]] = True


@compiled
def _observe(rules: Record, states: Array, player: int, out: Array) -> None:
    for slot in range(len(states)):
        call.observe(rules, states[slot], player, out[slot])
