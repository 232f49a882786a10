"""Random small changes of Nim's rules. Each must play, or be refused with a message."""

import random
import re

from framework import RulesError, make
from framework.compiled import Batch
from tests.framework.nim import SOURCE, nim

CHANGES = {
    r"\b\d+\b(?!\.)": ["0", "-1", "3", "60", "10**9", "-10**9"],
    r"1\.0": ["np.nan", "np.inf"],
    r"(?<= )[-+](?==? )": ["+", "-", "*", "/"],
    r"(?<= )(>|==)(?= )": ["<", ">=", "!="],
    r"state\.(turn|left)|(?<![(] )\b(action|index|count)\b(?=[]\n)])": [
        "state.left",
        "state.turn",
        "-1",
        "10**9",
    ],
    r"NOBODY|min": ["CHANCE", "max"],
}


def mutant(rng):
    start, end = SOURCE.index("@inline"), SOURCE.index("class Nim")
    places = [
        (found, new) for old, new in CHANGES.items() for found in re.compile(old).finditer(SOURCE, start, end)
    ]
    found, choices = rng.choice(places)
    return SOURCE[: found.start()] + rng.choice(choices) + SOURCE[found.end() :]


def try_mutants(count, seed=0):
    rng = random.Random(seed)
    planners = [make("planner", name, iterations=300) for name in ("uct", "grave")]
    planners.append(make("planner", "alpha_beta", depth=6, seconds=None))
    for _ in range(count):
        source = mutant(rng)
        print(*set(source.splitlines()) - set(SOURCE.splitlines()), end=": ", flush=True)
        try:
            env = nim(source=source)
            if not env.is_over(state := env.initial_state()):
                for planner in planners:
                    planner.plan(env, state)
            Batch(env, range(4)).finish([make("planner", "random")] * 2)
            print("plays")
        except (RulesError, SyntaxError):
            print("refused")
