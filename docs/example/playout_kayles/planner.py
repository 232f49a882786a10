import random
from dataclasses import replace

from pydantic import Field

from framework import Decision, Environment, Options, Planner, State
from framework.needs import LISTED_ACTIONS, PERFECT_INFORMATION, SIMULATION, TURNS


class FlatOptions(Options):
    playouts: int = Field(10, ge=1)  # after each legal action


class Flat(Planner):
    """Takes the action after which random play goes best."""

    options: FlatOptions
    needs = (TURNS, PERFECT_INFORMATION, SIMULATION, LISTED_ACTIONS)

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        rng, playouts = random.Random(seed), self.options.playouts

        def play_out(action: int) -> float:
            # With the state's own seed, a playout would foresee what chance is about to do.
            end = env.step(replace(state, seed=rng.getrandbits(63)), action)
            while not env.is_over(end):
                end = env.step(end, rng.choice(env.legal_actions(end)))
            return end.returns[player] - state.returns[player]

        totals = {
            action: sum(play_out(action) for _ in range(playouts)) for action in env.legal_actions(state)
        }
        best = max(totals, key=totals.__getitem__)
        return Decision(best, {best: 1.0}, totals[best] / playouts, playouts * len(totals))
