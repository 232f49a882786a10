"""The limit on games in which several players move at once."""

from framework import UsageError


def check_joint_actions(game: str, actions: int, players: int) -> None:
    """Compiled loops hold the actions of all who move at once in one 64-bit number."""
    if actions**players >= 2**63:
        raise UsageError(
            f"{game} has {players} players with {actions} actions, and the limit is 2**63 joint actions. "
            "Set fewer players in env.arguments."
        )
