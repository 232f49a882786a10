"""An environment that lives in another library's worlds, so that only the latest position can be stepped."""

import math
import weakref
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from hashlib import blake2b
from numbers import Real
from types import ModuleType
from typing import Any, ClassVar

import numpy as np
from gymnasium import Space
from numpy.typing import NDArray
from pydantic import Field, field_validator

from framework import EVERYONE, NOBODY, Action, Environment, Frame, Options, State, UsageError, note_code

from .actions import Actions
from .camera import Camera
from .limits import check_joint_actions
from .observations import Observations
from .stepping import WorldStepper
from .trial import Trial, try_out
from .worlds import Moment, Pool, World, gone_back
from .wrappers import Wrapper

Spaces = list[tuple[Space[Any], Space[Any]]]  # each player's actions and observations

# A number in `info` may not take the name of a column of the results or of the learning curves.
TAKEN_NAMES = (
    *("return", "length", "episodes", "truncated", "step", "format"),
    *("td_error", "training_return", "steps_per_second"),
)


class WorldOptions(Options):
    id: str
    arguments: dict[str, Any]
    wrappers: list[str] | None
    pixels: bool | None
    move_limit: int | None = Field(ge=1, le=10**9)
    discount: float = Field(gt=0, le=1)

    @field_validator("wrappers", mode="before")
    @classmethod
    def _one_needs_no_list(cls, wrappers: object) -> object:
        return [wrappers] if isinstance(wrappers, str) else wrappers

    @field_validator("wrappers")
    @classmethod
    def _are_readable(cls, wrappers: list[str] | None) -> list[str] | None:
        for text in wrappers or ():
            Wrapper.parse(text)
        return wrappers or None

    def reaching_out(self) -> tuple[str, ...]:
        """An id such as package:World-v0 or package.world is imported, as is a package's wrapper."""
        imports = {
            "id": bool({".", ":"} & set(self.id)),
            "wrappers": any(Wrapper.parse(text).reaches_out for text in self.wrappers or ()),
        }
        return tuple(key for key, does in imports.items() if does)


class WorldEnvironment(Environment):
    options: WorldOptions
    simulated = False
    noisy = True

    library: ClassVar[str]  # whose worlds these are, for messages
    own_wrappers: ClassVar[ModuleType]
    world_class: ClassVar[type[World]]
    seed_widths: ClassVar[tuple[int, ...]]  # in bits. Seeds are cut to the first that the worlds take.

    def __init__(self, options: WorldOptions) -> None:
        super().__init__(options)
        self.discount = options.discount
        self._wrappers = [Wrapper.parse(text) for text in options.wrappers or ()]
        self._reuses_worlds = True
        inner = self._make()
        note_code(*_layers(inner))
        try:
            spaces = self.inspect(inner)
        finally:
            self._pool.give_back(inner)
        self.move_limit = options.move_limit or self.move_limit
        self._actions = [Actions(self.name, actions) for actions, _ in spaces]
        self.players, self.simultaneous = len(spaces), len(spaces) > 1
        self.actions = max(len(own.ids) for own in self._actions)
        check_joint_actions(self.name, self.actions, self.players)
        trial = self._try_out()
        self._observations = [
            Observations(self.name, space, samples, options.pixels)
            for (_, space), samples in zip(spaces, trial.observations, strict=True)
        ]
        self.keyed = all(own.is_discrete for own in self._observations)
        shapes = {own.shape for own in self._observations}
        self.observation_shape = shapes.pop() if len(shapes) == 1 else ()
        self.encoding = self._observations[0].encoding

    @abstractmethod
    def make_world(self, arguments: Mapping[str, Any]) -> Any:
        """The library's object, without `env.wrappers`."""

    @abstractmethod
    def inspect(self, inner: Any) -> Spaces: ...

    @property
    def name(self) -> str:
        """Titles and messages give the id. The name that chose the adapter stays in the config."""
        return self.options.id.rpartition(":")[2]

    @name.setter
    def name(self, chosen: str) -> None:
        self._chosen_name = chosen

    def config(self) -> dict[str, Any]:
        return super().config() | {"name": self._chosen_name}

    # The rules.

    def reset(self, seed: int) -> Moment:
        world = self._borrow()
        world.reset(seed)
        return world.moment(self._observations)

    def apply(self, position: Moment, action: Action, seed: int) -> tuple[Moment, Sequence[float]]:
        if not position.is_latest:
            raise gone_back(self.name)
        rewards = position.world.step(action)
        return position.world.moment(self._observations), rewards

    def mover(self, position: Moment) -> int:
        if position.terminated:
            return NOBODY
        return EVERYONE if self.simultaneous else 0

    def is_cut(self, position: Moment) -> bool:
        return position.truncated

    def legal(self, position: Moment, player: int) -> Sequence[int]:
        return position.legal[player]

    def observe(self, position: Moment, player: int) -> NDArray[np.float32]:
        own = self._observations[player]
        return own.arrange(position.observations[player]).reshape(own.shape)

    def key(self, position: Moment, player: int) -> int:
        digest = blake2b(position.observations[player].tobytes(), digest_size=8).digest()
        return int.from_bytes(digest, signed=True)

    def stepper(self) -> WorldStepper:
        return WorldStepper(self, self._borrow, self._observations)

    def close(self) -> None:
        self._pool.close()

    # Presentation.

    def render(self, state: State) -> str:
        return "\n".join(
            f"player {player} observes {own.describe(state.position.observations[player])}"
            for player, own in enumerate(self._observations)
        )

    def frame(self, state: State) -> Frame:
        picture = self._camera.picture(state.position)
        return self.render(state) if picture is None else picture

    def measure(self, state: State) -> dict[str, float]:
        """The return, which leads the results, and then the numbers in the latest `info`."""
        return {"return": state.returns[0]} | {
            f"info_{name}" if name in TAKEN_NAMES or name.startswith("return_player_") else name: number
            for name, number in _numbers(state.position.info, "")
        }

    # Worlds.

    @cached_property
    def _pool(self) -> Pool:
        pool = Pool(self._reuses_worlds)
        weakref.finalize(self, pool.close)  # for a program that never calls `close`
        return pool

    @cached_property
    def _camera(self) -> Camera:
        def new_world() -> World:
            return self._lend(self._make(render_mode="rgb_array"))

        return Camera(self.name, new_world, self._observations)

    def _borrow(self) -> World:
        return self._lend(self._pool.take(self._make))

    def _lend(self, inner: Any) -> World:
        return self._pool.lend(self.world_class(inner, self._actions, self._seed_width))

    def _try_out(self) -> Trial:
        """Settles how wide a seed may be, and whether a world may be used for another episode."""
        widths = list(self.seed_widths)
        while True:
            self._seed_width = widths.pop(0)
            world = self._borrow()
            try:
                trial = try_out(world)
            except Exception:  # numpy's older generator takes 32 bits, and an int of C takes 31
                world.close()
                if not widths:
                    raise
            else:
                self._reuses_worlds = self._pool.reuses = trial.forgets
                return trial

    def _make(self, **arguments: Any) -> Any:
        task = f"make env.id={self.options.id}"
        try:
            inner = self.make_world(self.options.arguments | arguments)
            for wrapper in self._wrappers:
                task = f"wrap {self.name} in {wrapper.name}"
                inner = wrapper.around(inner, self.own_wrappers)
        except Exception as error:  # a wrong id or argument can fail in any way
            cause = str(error).partition(" was raised from the environment creator")[0] or repr(error)
            if isinstance(error.__cause__, ImportError):
                cause += f" ({error.__cause__})"
            raise UsageError(f"{self.library} cannot {task}: {cause}") from None
        return inner


def _layers(world: Any) -> Iterator[type]:
    """The classes of its wrappers and of what they wrap."""
    yield type(world)
    if (inner := vars(world).get("env")) is not None:
        yield from _layers(inner)


def _numbers(info: Mapping[Any, Any], prefix: str) -> Iterator[tuple[str, float]]:
    for key, value in info.items():
        name = f"{prefix}{key}".replace("/", "_")  # in results, a slash says whose metric it is
        if isinstance(value, Mapping):
            yield from _numbers(value, f"{name}_")
        elif isinstance(value, Real | np.bool_) and math.isfinite(value):
            yield name, float(value)
