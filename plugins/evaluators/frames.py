"""What a replay shows of a state."""

from framework import Environment, Frame, State


def frame_of(env: Environment, state: State, last: str | None = None) -> Frame:
    """The environment's own SVG picture with the `last` move, if it draws one, and else its frame."""
    return env.frame(state) if type(env).svg is Environment.svg else env.svg(state, last)
