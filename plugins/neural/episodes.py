"""The training episodes of one player."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from framework import Environment, UsageError, derive_seed, notify
from framework.compiled import Array

from .shaping import ShapedBatch

MAX_RETURNS = 10_000


class Episodes(ShapedBatch):
    """As many as there are `worlds`. Call `step`, read what came of it, and then call `begin_new`."""

    were_cut = False  # whether a resume had to begin them all anew

    def __init__(self, env: Environment, worlds: int, seed: int) -> None:
        self.latest_returns: deque[float] = deque(maxlen=MAX_RETURNS)  # of ended episodes, without shaping
        self._seed, self._begun, self._seeds = seed, np.zeros(1, np.int64), np.zeros(worlds, np.int64)
        # States that cannot be stored are reached again, from their seeds and from these actions.
        self._played: deque[NDArray[np.int64]] | None = None if env.rules.flat else deque()
        super().__init__(env, self._new_seeds(worlds))
        self.restart(self._new_seeds)

    def reset(self, slots: NDArray[np.intp], seeds: Sequence[int]) -> None:
        self._seeds[slots] = seeds
        super().reset(slots, seeds)

    def step(self, actions: NDArray[np.int64]) -> None:
        super().step(actions)
        if self._played is not None:
            self._played.append(actions.copy())

    def begin_new(self) -> None:
        """Notes the return of each episode that has ended, and begins another in its place."""
        if len(returns := self.returns[self.terminated | self.truncated, 0]):
            self.latest_returns.extend(returns.tolist())
            self.restart(self._new_seeds)
            for _ in range(len(self._played) - self.moves.max() if self._played else 0):
                self._played.popleft()  # type: ignore[union-attr]

    def arrays(self) -> dict[str, Array]:
        states = super().arrays() if self._played is None else {}
        return {"episodes_begun": self._begun} | {f"batch.{name}": array for name, array in states.items()}

    def snapshot(self) -> dict[str, Any]:
        """What a checkpoint needs besides `arrays`."""
        kept: dict[str, Any] = {"returns": list(self.latest_returns)}
        if self._played is not None:
            arrays = {
                "seeds": self._seeds,
                "moves": self.moves,
                "played": np.array(self._played, np.int64),
                "streams": self.agent_streams.view(np.uint8),
                "observations": self.observe(0),
            }
            kept |= {name: torch.from_numpy(array.copy()) for name, array in arrays.items()}
        return kept

    def restore(self, saved: dict[str, Any]) -> None:
        """Takes a `snapshot` back, once the `arrays` have been filled."""
        self.latest_returns.extend(saved.get("returns", ()))
        if self._played is not None and not ("played" in saved and self._play_again(saved)):
            notify(
                f"The open episodes of {self.env.name} could not be brought back, and begin anew. "
                "So this run will not end exactly as an unbroken one would."
            )
            self.truncated[:] = self.were_cut = True
            self.restart(self._new_seeds)

    def _play_again(self, saved: dict[str, Any]) -> bool:
        """Whether the episodes came back to where they were. Some worlds do not follow their seeds."""
        seeds, moves, played = (saved[name].numpy() for name in ("seeds", "moves", "played"))
        self.truncated[:] = True  # each waits until as many moves are left as it had made
        with suppress(UsageError):  # an action that is not legal this time
            for left in range(moves.max(), -1, -1):
                slots = np.flatnonzero(moves == left)
                self.reset(slots, seeds[slots].tolist())
                if left:
                    self.step(played[-left])
            self.agent_streams.view(np.uint8)[:] = saved["streams"].numpy()
            return bool(self.running.all()) and np.array_equal(self.observe(0), saved["observations"].numpy())
        return False

    def _new_seeds(self, count: int) -> list[int]:
        self._begun += count
        last = int(self._begun[0])
        return [derive_seed(self._seed, "training", index) for index in range(last - count, last)]
