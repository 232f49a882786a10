"""AlphaZero as a Lightning module. A step is a game: the recorded ones first, then those of self-play."""

import math

import numpy as np
import torch

from framework import Environment, Estimate, Run, UsageError, derive_seed
from framework.compiled import Array, layout

from ..mcts import GuidedSearch
from ..neural import SlicedModule
from .muon import Muon
from .network import PolicyValueNetwork, losses
from .options import AlphaZeroOptions
from .replay import PositionBuffer
from .self_play import SelfPlay
from .strength import score_against_uct

WARMUP_UPDATES = 50
FINAL_RATE = 0.05  # of the learning rate
WINDOW_SHARE, LEAST_WINDOW = 0.4, 4000  # self-play learns from this share of its positions, the latest
MAX_GRADIENT_NORM = 5.0
MUON_FACTOR = 12  # its rate over that of Adam, which trains the biases and the output layers

COUNTS = layout(games=np.int64, updates=np.int64, points=np.int64, records_checksum=np.int64)
FIGURES = ("policy_loss", "value_loss", "game_length")


class AlphaZeroModule(SlicedModule):
    def __init__(
        self,
        env: Environment,
        options: AlphaZeroOptions,
        self_play: GuidedSearch,
        play: GuidedSearch,
        run: Run,
    ) -> None:
        super().__init__()
        self.env, self.options, self.run = env, options, run
        self.network = PolicyValueNetwork.for_game(
            env, options.channels, options.blocks, derive_seed(run.seed, "network")
        )
        self.muon = Muon(self.network.hidden_weights())
        self._counts = np.zeros(1, COUNTS)
        self.count = self._counts[0]
        self._sums = np.zeros((len(FIGURES), 2))  # each figure's total and count since the curve's last point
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
        self.self_play = SelfPlay(
            env, options, self_play.guided_by(self.network), self.replay, derive_seed(run.seed, "self_play")
        )
        self.examinee = play.guided_by(self.network).with_iterations(options.curve_simulations)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(
            self.network.parameters(), betas=(0.9, 0.99), weight_decay=self.options.weight_decay, fused=True
        )

    @property
    def steps_done(self) -> int:
        return int(self.count["games"])

    @property
    def is_finished(self) -> bool:
        return super().is_finished and self._points_due() == self.count["points"]

    def train_slice(self) -> None:
        if self._points_due() > self.count["points"]:
            self._log_point()
        else:
            self._play_and_learn()

    def arrays(self) -> dict[str, Array]:
        return {"counts": self._counts, "sums": self._sums, **self.replay.arrays(), **self.self_play.arrays()}

    def on_restored(self) -> None:
        if self.recorded and self.count["records_checksum"] != self.library.checksum:
            raise UsageError(f"The games in {self.options.records} have changed since this run began.")
        self.self_play.on_restored()

    def _play_and_learn(self) -> None:
        options, replay = self.options, self.replay
        if self.steps_done < self.recorded:
            replay.add(*self.library.positions(self.steps_done))
            self.count["games"] += 1
            window = replay.size
        else:
            for length in self.self_play.move():
                self._note("game_length", length)
                self.count["games"] += 1
            window = max(LEAST_WINDOW, int(WINDOW_SHARE * replay.added))
        if self.self_play.is_between_rounds or self.steps_done >= self.total_steps:
            while self.count["updates"] * options.batch_size < options.reuse * replay.added:
                self._update(window)

    def _update(self, window: int) -> None:
        optimiser, updates = self.trainer.optimizers[0], int(self.count["updates"])
        rng = np.random.default_rng([self.run.seed, updates])
        observations, policies, targets = (
            torch.from_numpy(part).to(self.device).float()
            for part in self.replay.sample(self.options.batch_size, window, rng)
        )
        torch.clear_autocast_cache()  # mixed precision keeps its copies of the weights for a whole slice
        logits, values = self.network(observations)
        policy_loss, value_loss = losses(logits, values, policies, targets)
        optimiser.zero_grad()
        self.manual_backward(policy_loss + value_loss)
        norm = torch.nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT_NORM)
        if not math.isfinite(norm):
            raise UsageError("Training diverged: the gradient is not finite. Lower learner.learning_rate.")
        optimiser.param_groups[0]["lr"] = rate = self._learning_rate(updates)
        self.muon.step(MUON_FACTOR * rate, self.options.weight_decay)
        optimiser.step()
        torch.clear_autocast_cache()
        self.count["updates"] += 1
        self._note("policy_loss", policy_loss.item())
        self._note("value_loss", value_loss.item())

    def _learning_rate(self, updates: int) -> float:
        """It rises over the first updates, and falls in a line over the second half of the games."""
        left = 2 * (1 - self.steps_done / self.total_steps)
        return self.options.learning_rate * min(1, (updates + 1) / WARMUP_UPDATES, max(FINAL_RATE, left))

    def _note(self, figure: str, value: float) -> None:
        self._sums[FIGURES.index(figure)] += value, 1

    def _points_due(self) -> int:
        return min(self.steps_done, self.total_steps) * self.options.curve_points // max(1, self.total_steps)

    def _log_point(self) -> None:
        """Its games can take minutes. They change nothing, so a stop can drop them."""
        scores: dict[str, Estimate] = {
            f"score_against_uct_{iterations}": score_against_uct(
                self.env, self.examinee, iterations, self.options.curve_games, self.run.seed, self.pause
            )
            for iterations in self.options.curve_opponents
        }
        means = {
            name: total / count for name, (total, count) in zip(FIGURES, self._sums, strict=True) if count
        }
        self.run.log(self.steps_done, scores | means)
        self.show_progress(
            {name.removeprefix("score_against_"): score.value for name, score in scores.items()}
        )
        self._sums[:], self.count["points"] = 0, self._points_due()
