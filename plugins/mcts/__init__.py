"""Monte Carlo tree search: one compiled search, and a planner for each root policy."""

from framework import Factory, hookimpl


@hookimpl
def playout_planners() -> dict[str, Factory]:
    return {
        "uct": f"{__name__}.planners:Uct",
        "sh": f"{__name__}.planners:SequentialHalving",
        "anytime_sh": f"{__name__}.planners:AnytimeHalving",
        "continuous_sh": f"{__name__}.planners:ContinuousHalving",
        "grave": f"{__name__}.planners:Grave",
        "puct": f"{__name__}.guided:Puct",
        "gumbel": f"{__name__}.guided:Gumbel",
    }
