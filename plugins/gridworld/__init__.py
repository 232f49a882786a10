"""A robot that collects goals and avoids hazards on any map."""

from framework import Factory, hookimpl


@hookimpl
def playout_environments() -> dict[str, Factory]:
    return {"gridworld": f"{__name__}.environment:Gridworld"}
