from pydantic import Field

from framework import NOBODY, Action, Environment, Options, Position, State


class KaylesOptions(Options):
    pins: int = Field(ge=1, le=60)


class Kayles(Environment):
    """A position is a pair: a bit for each standing pin, and whose turn it is."""

    options: KaylesOptions
    players = 2
    win_lose_draw = True
    keyed = True

    def __init__(self, options: KaylesOptions) -> None:
        super().__init__(options)
        self.actions = 2 * options.pins

    def reset(self, seed: int) -> Position:
        return 2**self.options.pins - 1, 0

    def mover(self, position: Position) -> int:
        return position[1] if position[0] else NOBODY

    def legal(self, position: Position, player: int) -> list[int]:
        return [action for action in range(self.actions) if position[0] & hit(action) == hit(action)]

    def apply(self, position: Position, action: Action, seed: int) -> tuple[Position, list[float]]:
        standing, player = position[0] ^ hit(action), position[1]
        rewards = [0.0, 0.0]
        if not standing:
            rewards[player], rewards[1 - player] = 1.0, -1.0
        return (standing, 1 - player), rewards

    def key(self, position: Position, player: int) -> int:
        return position[0]

    def render(self, state: State) -> str:
        standing = self.key(state.position, 0)
        return "".join(".I"[standing >> pin & 1] for pin in range(self.options.pins))


def hit(action: int) -> int:
    """Action 2p knocks down pin p, and action 2p + 1 its neighbour too."""
    return (3 if action % 2 else 1) << action // 2
