"""Uniform replay with n-step returns. Each observation is stored once."""

from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from framework.compiled import STREAM, Array, below, compiled, inline, layout

# What a row is. A MOVED row has an action and a reward, and the next row of its lane is where that led.
# A LAST row ends a stretch without ending the game: the episode was cut, or has yet to go on.
EMPTY, MOVED, LAST, TERMINAL = range(4)
ROW = layout(kind=np.int32, action=np.int32, reward=np.float32)
MIN_LANE = 4


Column = TypeVar("Column")  # an array or a tensor


class Transitions(NamedTuple, Generic[Column]):
    """A batch for each member. Every field has the shape [members, batch, ...]."""

    observations: Column  # flat
    masks: Column  # whether each action is legal
    soft_targets: Column  # a teacher's policy, in distillation
    actions: Column
    rewards: Column  # the discounted sum over up to n steps
    discounts: Column  # of the value at the next observation; 0 after a terminal state
    next_observations: Column
    next_masks: Column
    weights: Column  # in the member's loss: 1 / batch, times the importance weight of a prioritised replay


class Memory(NamedTuple):
    """A ring of rows per world, which is its lane."""

    rows: Array
    observations: Array
    masks: Array
    soft_targets: Array  # a teacher's policy in each state; no columns without a teacher
    written: Array  # rows so far in each lane
    stream: Array


class ReplayBuffer:
    def __init__(
        self, capacity: int, worlds: int, observation_size: int, actions: int, soft_targets: int, seed: int
    ) -> None:
        shape = (worlds, max(MIN_LANE, capacity // worlds))
        self.memory = Memory(
            np.zeros(shape, ROW),
            np.zeros((*shape, observation_size), np.float32),
            np.zeros((*shape, actions), np.bool_),
            np.zeros((*shape, soft_targets), np.float32),
            np.zeros(worlds, np.int64),
            np.array([(seed,)], STREAM),
        )

    def arrays(self) -> dict[str, Array]:
        return self.memory._asdict()

    def begin(self, chosen: NDArray[np.bool_], observations: Array, masks: Array) -> None:
        """Start a stretch in the chosen lanes. Every argument has a row for every world."""
        _begin(*self.memory[:3], self.memory.written, chosen, observations, masks)

    def extend(
        self,
        chosen: NDArray[np.bool_],
        soft_targets: Array,
        actions: Array,
        rewards: Array,
        terminated: Array,
        observations: Array,
        masks: Array,
    ) -> None:
        """Add a move from the latest state of the chosen lanes, and the state that it led to."""
        _extend(*self.memory[:5], chosen, soft_targets, actions, rewards, terminated, observations, masks)

    def has_moves(self) -> bool:
        return bool((self.memory.rows["kind"][:, : self.memory.written.max()] == MOVED).any())

    def draw(self, members: int, count: int) -> NDArray[np.int64]:
        """The places [members, count] of random moves, counted over all lanes. Only once it `has_moves`."""
        places = np.empty((members, count), np.int64)
        _draw(self.memory.rows, self.memory.written, self.memory.stream, places)
        return places

    def read(self, places: Array, out: Transitions[Array], first: int, steps: int, discount: float) -> None:
        """Put the moves at these places into `out[:, first:]`, with their returns over so many `steps`."""
        _read(*self.memory[:4], places, *out[:-1], first, steps, discount)

    def new_batch(self, members: int, size: int) -> Transitions[Array]:
        def like(array: Array) -> Array:
            return np.zeros((members, size, *array.shape[2:]), array.dtype)

        observations, masks, soft_targets = self.memory[1:4]
        actions, rewards, discounts, weights = (
            np.zeros((members, size), kind) for kind in (np.int64, np.float32, np.float32, np.float32)
        )
        return Transitions(
            like(observations),
            like(masks),
            like(soft_targets),
            actions,
            rewards,
            discounts,
            like(observations),
            like(masks),
            weights,
        )


@compiled
def _begin(
    rows: Array,
    observations: Array,
    masks: Array,
    written: Array,
    chosen: Array,
    new_observations: Array,
    new_masks: Array,
) -> None:
    for lane in range(len(rows)):
        if chosen[lane]:
            _append(rows, observations, masks, written, lane, LAST, new_observations[lane], new_masks[lane])


@compiled
def _extend(
    rows: Array,
    observations: Array,
    masks: Array,
    soft_targets: Array,
    written: Array,
    chosen: Array,
    new_soft_targets: Array,
    actions: Array,
    rewards: Array,
    terminated: Array,
    new_observations: Array,
    new_masks: Array,
) -> None:
    for lane in range(len(rows)):
        if chosen[lane]:
            latest = (written[lane] - 1) % rows.shape[1]
            row = rows[lane, latest]
            row.kind, row.action, row.reward = MOVED, actions[lane], rewards[lane]
            _copy(soft_targets[lane, latest], new_soft_targets[lane])
            kind = TERMINAL if terminated[lane] else LAST
            _append(rows, observations, masks, written, lane, kind, new_observations[lane], new_masks[lane])


@inline
def _append(
    rows: Array,
    observations: Array,
    masks: Array,
    written: Array,
    lane: int,
    kind: int,
    observation: Array,
    mask: Array,
) -> None:
    index = written[lane] % rows.shape[1]
    rows[lane, index].kind = kind
    _copy(observations[lane, index], observation)
    _copy(masks[lane, index], mask)
    written[lane] += 1


@compiled
def _draw(rows: Array, written: Array, stream: Array, places: Array) -> None:
    lanes, length = rows.shape
    filled = 0
    for count in written:
        filled = min(length, max(filled, count))
    for member in range(len(places)):
        for item in range(places.shape[1]):
            while True:
                lane, index = below(stream[0], lanes), below(stream[0], filled)
                if rows[lane, index].kind == MOVED:
                    break
            places[member, item] = lane * length + index


@compiled
def _read(
    rows: Array,
    observations: Array,
    masks: Array,
    soft_targets: Array,
    places: Array,
    out_observations: Array,
    out_masks: Array,
    out_soft_targets: Array,
    actions: Array,
    rewards: Array,
    discounts: Array,
    next_observations: Array,
    next_masks: Array,
    first: int,
    steps: int,
    discount: float,
) -> None:
    length = rows.shape[1]
    for member in range(len(places)):
        for item in range(first, first + places.shape[1]):
            lane, index = divmod(places[member, item - first], length)
            _copy(out_observations[member, item], observations[lane, index])
            _copy(out_masks[member, item], masks[lane, index])
            _copy(out_soft_targets[member, item], soft_targets[lane, index])
            actions[member, item] = rows[lane, index].action
            total, weight = 0.0, 1.0
            for _ in range(steps):
                total += weight * rows[lane, index].reward
                weight *= discount
                index = (index + 1) % length
                if rows[lane, index].kind != MOVED:
                    break
            rewards[member, item] = total
            discounts[member, item] = 0.0 if rows[lane, index].kind == TERMINAL else weight
            _copy(next_observations[member, item], observations[lane, index])
            _copy(next_masks[member, item], masks[lane, index])


@inline
def _copy(target: Array, source: Array) -> None:
    for index in range(len(source)):
        target[index] = source[index]
