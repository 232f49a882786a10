"""Bridges to other libraries, each installed as an extra."""

from framework import Factory, hookimpl


@hookimpl
def playout_environments() -> dict[str, Factory]:
    return {"gymnasium": f"{__name__}.from_gymnasium:GymnasiumEnvironment"}
