"""AlphaZero as a Lightning module. A step is a game: the recorded ones first, then those of self-play."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim import AdamW, Optimizer
from torch.optim.lr_scheduler import LambdaLR

from framework import Environment, Estimate, Run, UsageError, derive_seed
from framework.compiled import Array, layout

from ..evaluators import error_rates, read_positions
from ..neural import Network, SlicedModule
from .muon import Muon
from .network import PolicyValueNetwork
from .options import SettledOptions
from .replay import PositionBuffer
from .search import make_search
from .self_play import BatchedSelfPlay, CompiledSelfPlay
from .strength import score_against_uct

WARMUP_UPDATES = 50
FINAL_RATE = 0.05  # of the learning rate
WINDOW_SHARE, LEAST_WINDOW = 0.4, 4000  # self-play learns from this share of its positions, the latest
MAX_GRADIENT_NORM = 5.0
MUON_FACTOR = 12  # its rate over that of Adam, which trains the biases and the output layers

COUNTS = layout(games=np.int64, updates=np.int64, points=np.int64, records_checksum=np.int64)


class AlphaZeroModule(SlicedModule):
    layout = 2

    def __init__(self, env: Environment, network: Network, options: SettledOptions, run: Run) -> None:
        """`network` and `options` are what `AlphaZero.settled` gives."""
        super().__init__()
        self.env, self.options, self.run = env, options, run
        self.network = PolicyValueNetwork.for_game(network, env, derive_seed(run.seed, "network"))
        self._counts = np.zeros(1, COUNTS)
        self.count = self._counts[0]
        self.recorded = 0
        if options.records:
            from .imitation import Library

            self.library = Library(env, options.records, derive_seed(run.seed, "records"))
            self.recorded = options.record_passes * len(self.library.games)
            self.count["records_checksum"] = self.library.checksum
        self.total_steps = self.recorded + options.games
        most_positions = (
            math.inf if options.records else (options.games + 2 * options.worlds) * env.move_limit
        )
        self.replay = PositionBuffer(env, int(min(options.replay_size, most_positions)))
        self.play = make_search(options.play, "learner.play")
        self.test_positions = read_positions(env, options.curve_file) if options.curve_file else None

        search = make_search(options.self_play, "learner.self_play").guided_by(self.network)
        arguments = env, options, search, self.replay, derive_seed(run.seed, "self_play")
        self.self_play: BatchedSelfPlay | CompiledSelfPlay
        if search.evaluates_in_batches(env):
            self.self_play, self.max_gradient_norm = BatchedSelfPlay(*arguments), MAX_GRADIENT_NORM
        else:  # the other cores play, and one thread's rounding is the same however many they are
            self.self_play, self.is_small = CompiledSelfPlay(*arguments, run), True

    def loss(self, observations: Tensor, policies: Tensor, targets: Tensor) -> Tensor:
        """The cross-entropy of the policy plus the squared error of the value.

        `observations` [batch, inputs] are flat. `policies` [batch, actions] are the search's, and negative
        for illegal moves. `targets` [batch] are for the mover's value, and NaN where a record has no result.
        """
        logits, values = self.network(observations)
        log_shares = logits.masked_fill(policies < 0, -1e9).log_softmax(1)
        policy_loss = -(policies.clamp(min=0) * log_shares).sum(1).mean()
        value_loss = torch.where(targets.isnan(), 0, values - targets).square().mean()
        self.log("policy_loss", policy_loss)
        self.log("value_loss", value_loss)
        return policy_loss + value_loss

    def configure_optimizers(self) -> Any:
        """Muon trains the `hidden_weights` of a network that names them, and AdamW the rest."""
        rate, decay = self.options.learning_rate, self.options.weight_decay
        hidden: list[Tensor] = getattr(self.network.body, "hidden_weights", list)()
        rest = [own for own in self.network.parameters() if all(own is not weight for weight in hidden)]
        optimisers: list[Optimizer] = [AdamW(rest, rate, betas=(0.9, 0.99), weight_decay=decay, fused=True)]
        optimisers += [Muon(hidden, MUON_FACTOR * rate, decay)] if hidden else []
        return optimisers, [LambdaLR(own, lambda _: self.rate_factor()) for own in optimisers]

    def rate_factor(self) -> float:
        """It rises over the first updates, and falls in a line over the second half of the games."""
        left = 2 * (1 - self.steps_done / max(1, self.total_steps))
        return min(1, (int(self.count["updates"]) + 1) / WARMUP_UPDATES, max(FINAL_RATE, left))

    @property
    def steps_done(self) -> int:
        return int(self.count["games"])

    @property
    def is_finished(self) -> bool:
        return super().is_finished and self._points_due() == self.count["points"]

    def train_slice(self) -> None:
        if self._points_due() > self.count["points"]:
            self._measure()
        else:
            self._play_and_learn()

    def arrays(self) -> dict[str, Array]:
        return {"counts": self._counts, **self.replay.arrays(), **self.self_play.arrays()}

    def on_restored(self) -> None:
        if self.recorded and self.count["records_checksum"] != self.library.checksum:
            raise UsageError(f"The games in {self.options.records} have changed since this run began.")
        self.network.publish()
        self.self_play.on_restored()

    def migrate(self, saved: dict[str, Any]) -> None:
        """Layout 1 has Muon's momenta among the parameters, and every weight numbered in Adam's state."""
        old, (adam,) = saved["parameters"], saved["optimisers"]
        momenta = [{"momentum": old.pop(name)} for name in [*old] if name.startswith("muon.")]
        saved["parameters"] = {name.replace(".", ".body.", 1): tensor for name, tensor in old.items()}
        states = [state for _, state in sorted(adam["state"].items())], momenta
        saved["optimisers"] = [
            own.state_dict() | {"state": dict(enumerate(state))}
            for own, state in zip(self.trainer.optimizers, states, strict=True)
        ]

    def _play_and_learn(self) -> None:
        if self.steps_done < self.recorded:
            self.replay.add(*self.library.positions(self.steps_done))
            self.count["games"] += 1
            self._learn()
        else:
            for length in self.self_play.play(self.steps_done - self.recorded, self._learn):
                self.log("game_length", length)
                self.count["games"] += 1
            if self.steps_done >= self.total_steps:
                self._learn()
        if self.steps_done >= self.recorded or self._points_due() > self.count["points"]:
            self.network.publish()  # for self-play or the curve; it takes longer than a recorded game

    def _learn(self) -> None:
        """Updates the network until each position has had its share of the batches."""
        options, replay = self.options, self.replay
        is_imitating = self.steps_done <= self.recorded
        window = replay.size if is_imitating else max(LEAST_WINDOW, int(WINDOW_SHARE * replay.added))
        with self.learning(self.network):
            while self.count["updates"] * options.batch_size < options.reuse * replay.added:
                rng = np.random.default_rng([self.run.seed, int(self.count["updates"])])
                batch = replay.sample(options.batch_size, window, rng)
                loss = self.loss(*(torch.from_numpy(part).to(self.device).float() for part in batch))
                if not loss.isfinite():
                    raise UsageError(
                        "Training diverged: the loss is not finite. Lower learner.learning_rate."
                    )
                self.descend(loss)
                self.count["updates"] += 1
                self.step_schedulers()

    def _points_due(self) -> int:
        return min(self.steps_done, self.total_steps) * self.options.curve_points // max(1, self.total_steps)

    def _measure(self) -> None:
        """A point of the curves. Its games can take minutes. They change nothing, so a stop can drop them."""
        env, options, seed = self.env, self.options, self.run.seed
        examinee = self.play.guided_by(self.network).with_iterations(options.curve_simulations)
        with self.aside():
            figures: dict[str, Estimate] = {
                f"score_against_uct_{iterations}": score_against_uct(
                    env, examinee, iterations, options.curve_games, seed, self.pause
                )
                for iterations in options.curve_opponents
            }
            if self.test_positions:
                figures |= error_rates(env, examinee, self.test_positions, seed, self.run.workers)
        self.log_point(figures)
        self.show_progress({name.removeprefix("score_against_"): own.value for name, own in figures.items()})
        self.count["points"] = self._points_due()
