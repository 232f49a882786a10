"""Tables of action values: learning them from experience, and solving them exactly."""

from framework import Factory, hookimpl


@hookimpl
def playout_learners() -> dict[str, Factory]:
    return {
        "q_learning": f"{__name__}.learners:QLearning",
        "sarsa": f"{__name__}.learners:QLearning",
        "value_iteration": f"{__name__}.value_iteration:ValueIteration",
    }


@hookimpl
def playout_evaluators() -> dict[str, Factory]:
    return {"exploitability": f"{__name__}.exploitability:Exploitability"}
