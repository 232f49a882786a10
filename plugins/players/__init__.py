"""Players that do not search."""

from framework import Factory, hookimpl


@hookimpl
def playout_planners() -> dict[str, Factory]:
    return {"random": f"{__name__}.uniform:RandomPlayer", "human": f"{__name__}.human:Human"}
