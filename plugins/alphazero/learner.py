"""The learner. Torch is imported only once it works, so that a mistake in a config shows at once."""

import math
from typing import Any, ClassVar

from framework import Agent, Environment, Run, UsageError

from ..evaluators import read_positions
from ..neural import Network, NeuralLearner, check_memory
from .options import AlphaZeroOptions, SettledOptions
from .recipes import Residual, usual_network
from .search import NEEDS, make_search, with_usual_options


class AlphaZero(NeuralLearner):
    options: AlphaZeroOptions
    needs = NEEDS
    module = f"{__package__}.module:AlphaZeroModule"
    agent_class = f"{__package__}.agent:AlphaZeroAgent"
    curve_labels: ClassVar = {
        "step": "games",
        "policy_loss": "cross-entropy of the policy",
        "value_loss": "squared error of the value",
        "game_length": "moves of a game",
        "steps_per_second": "games a second",
    }

    def __init__(self, options: AlphaZeroOptions) -> None:
        super().__init__(options)
        make_search(options.play, "learner.play")
        if make_search(options.self_play, "learner.self_play").options.seconds:
            raise UsageError("Self-play has no clock, so that a run can be repeated. Give it iterations.")

    def settled(self, env: Environment) -> tuple[Network, SettledOptions]:
        """The network that it trains on `env`, and its options with the values that suit that network."""
        options = self.options
        tower = {key: size for key in ("channels", "blocks") if (size := getattr(options, key)) is not None}
        network = options.network or (Residual(**tower) if tower else usual_network(env))
        usual = options.usual.get("compiled" if getattr(network, "is_compiled", False) else "batched", {})
        values: dict[str, Any] = {key: usual.get(key) if value is None else value for key, value in options}
        values |= {key: with_usual_options(values[key], usual.get(key), key) for key in ("self_play", "play")}
        in_range = options.checked(values, "learner.")
        return network, SettledOptions.checked(dict(in_range), "learner.")

    def check(self, env: Environment) -> None:
        super().check(env)
        network, options = self.settled(env)
        network.check(env)
        inputs, rows = math.prod(env.observation_shape), max(options.batch_size, options.worlds)
        needed = {"learner.replay_size": 2 * options.replay_size * (inputs + env.actions + 10)}
        if hasattr(network, "training_bytes"):
            needed["learner.channels, blocks, batch_size or worlds"] = network.training_bytes(env, rows)
        check_memory(needed)
        if options.network:
            from .network import PolicyValueNetwork

            PolicyValueNetwork.of(network, env, has_value=True)  # it refuses outputs of the wrong shape
        if options.curve_file:
            read_positions(env, options.curve_file)
        if options.records:
            from ..records import read_records

            read_records(env, options.records)  # it refuses at once if no game is usable

    def learn(self, env: Environment, run: Run) -> Agent:
        from .agent import AlphaZeroAgent

        module = self.module_class()(env, *self.settled(env), run)
        module.fit(run, self.options)
        return AlphaZeroAgent(module.network, module.play)
