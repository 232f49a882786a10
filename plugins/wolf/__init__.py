"""Policy hill-climbing, plain and with the Win or Learn Fast rule."""

from framework import Factory, hookimpl


@hookimpl
def playout_learners() -> dict[str, Factory]:
    return {"phc": f"{__name__}.learners:Phc", "wolf_phc": f"{__name__}.learners:WolfPhc"}
