"""Bridges to other libraries, each installed as an extra."""

from collections.abc import Iterator
from contextlib import contextmanager

from framework import Factory, UsageError, hookimpl


@hookimpl
def playout_environments() -> dict[str, Factory]:
    return {
        "gymnasium": f"{__name__}.from_gymnasium:GymnasiumEnvironment",
        "open_spiel": f"{__name__}.from_open_spiel:OpenSpielGame",
        "pettingzoo": f"{__name__}.from_pettingzoo:PettingZooEnvironment",
    }


@contextmanager
def from_extra(extra: str) -> Iterator[None]:
    """Around the imports that an extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(
            f"env={extra} needs {error.name}, which is not installed. "
            f"Install Playout with its {extra} extra, as in: pip install '.[{extra}]'"
        ) from None


def check_joint_actions(game: str, actions: int, players: int) -> None:
    """Compiled loops hold the actions of all who move at once in one 64-bit number."""
    if actions**players >= 2**63:
        raise UsageError(
            f"{game} has {players} players with {actions} actions, and the limit is 2**63 joint actions. "
            "Set fewer players in env.arguments."
        )
