import json
import random
from pathlib import Path

from pydantic import Field

from framework import Agent, Decision, Environment, Learner, Options, Run, State, derive_seed
from framework.needs import KEYS, LISTED_ACTIONS, TURNS
from framework.storage import check_format

FORMAT, STEP_SIZE = 1, 0.1


class Greedy(Agent):
    needs = (TURNS, KEYS, LISTED_ACTIONS)
    deterministic = True

    def __init__(self, values: dict[str, float]) -> None:
        self.values = values

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        values = {a: self.values.get(entry(env, state, a), 0.0) for a in env.legal_actions(state)}
        best = max(values, key=values.__getitem__)
        return Decision(best, {best: 1.0}, values[best])


def entry(env: Environment, state: State, action: int) -> str:
    return f"{state.mover} {env.key(state.position, state.mover)} {action}"


class MonteCarloOptions(Options):
    episodes: int = Field(ge=1)
    epsilon: float = Field(ge=0, le=1)


class MonteCarlo(Learner):
    """Plays itself, and moves the value of each move towards what its player went on to earn."""

    options: MonteCarloOptions
    needs = Greedy.needs

    def learn(self, env: Environment, run: Run) -> Agent:
        agent, rng = Greedy({}), random.Random(run.seed)
        for episode in range(1, self.options.episodes + 1):
            state, moves = env.initial_state(derive_seed(run.seed, "training", episode)), []
            while not env.is_over(state):
                explores = rng.random() < self.options.epsilon
                action = rng.choice(env.legal_actions(state)) if explores else agent.plan(env, state).action
                moves.append((state, entry(env, state, action)))
                state = env.step(state, action)
            for before, name in moves:
                earned = state.returns[before.mover] - before.returns[before.mover]
                value = agent.values.get(name, 0.0)
                agent.values[name] = value + STEP_SIZE * (earned - value)
            if episode % 1000 == 0:
                run.log(episode, {"entries": len(agent.values)})
        return agent

    @classmethod
    def save(cls, agent: Agent, folder: Path) -> None:
        assert isinstance(agent, Greedy)
        (folder / "values.json").write_text(json.dumps({"format": FORMAT, "values": agent.values}))

    @classmethod
    def load(cls, folder: Path) -> Agent:
        stored = json.loads((folder / "values.json").read_text())
        check_format(stored["format"], FORMAT, folder)
        return Greedy(stored["values"])
