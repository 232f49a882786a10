"""The sparse network as PyTorch trains it. `evaluation.py` has the same function for the compiled search."""

import math
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...neural import Task
from .evaluation import TERM, SparseEvaluation, Weights, Wiring
from .vectors import aligned_array
from .windows import NO_SITE, Windows

# Adam moves every parameter at about one rate, so these factors set how fast each kind of weight learns.
OWN_GAIN, SHARED_GAIN, SCALE_GAIN, TERM_GAIN = 2.4, 8.0, 4.0, 4.0
LARGEST_SUM = 2**15 - 1


class SparseNetwork(nn.Module):
    """The first layer adds up a row of weights for the pattern in each window.

    The value comes from that through one more layer. A move's logit is linear in the first layer, plus a
    term for each window that holds one of its cells. Windows of one shape share those terms, and most of
    their rows, so what is learned in one place is soon known in all.
    """

    leaf_evaluation = SparseEvaluation

    def __init__(self, task: Task, windows: Windows, width: int, hidden: int) -> None:
        """`width` and `hidden` count the units of the first layer and of the value's own."""
        super().__init__()
        kinds, moves = np.array(task.details["kinds"]), np.array(task.details["cells"])
        sites, area = np.array(windows.sites).T, math.prod(task.shape[1:])
        self.windows, self.area, self._has_value = windows, area, task.has_value
        self.copies = np.bincount(windows.shapes).tolist()  # of each shape
        (length, count), banks, patterns = sites.shape, windows.banks, windows.patterns

        self.shared_rows = nn.Parameter(0.02 * torch.randn(banks, len(self.copies), 1, patterns, width))
        self.scales = nn.Parameter((1 + 0.5 * torch.randn(banks, count, 1, width)) / SCALE_GAIN)
        self.own_rows = nn.Parameter(torch.zeros(banks, count, patterns, width))
        self.bias = nn.Parameter(torch.full([width], 0.1))
        self.hidden, self.value = nn.Linear(width, hidden), nn.Linear(hidden, 1)
        self.policy = nn.Linear(width, task.actions)
        self.terms = nn.Parameter(
            torch.zeros((kinds.max() + 1) * length, banks * len(self.copies) * patterns)
        )
        self.gain = OWN_GAIN / math.sqrt(count)
        self.weights: Weights | None = None

        is_on_board = (sites != NO_SITE) & (sites < sum(size for size in windows.cells if size == area))
        self.sites: Tensor  # [length, windows]; one beyond the last for none
        self.site_cells: Tensor  # the same as cells; `area` for none
        self.shapes: Tensor  # [windows]
        self.places: (
            Tensor  # [actions, cells]: in a plane for each kind, of area + 2 cells. The last stays 0.
        )
        for name, array in {
            "sites": np.where(sites == NO_SITE, sum(windows.cells), sites),
            "site_cells": np.where(is_on_board, sites % area, area),
            "shapes": np.array(windows.shapes),
            "places": kinds[:, None] * (area + 2) + np.where(moves < 0, area + 1, moves),
        }.items():
            self.register_buffer(name, torch.from_numpy(np.ascontiguousarray(array)), persistent=False)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor] | Tensor:
        """From planes to logits [batch, actions], and to values [batch, 1] if the task has them."""
        (bank, patterns), count, stride = (
            self._patterns(observations),
            len(self.shapes),
            self.windows.patterns,
        )
        numbers = torch.arange(count, dtype=torch.int32, device=patterns.device)
        by_window = (bank * count + numbers[:, None]) * stride + patterns
        by_shape = (bank * len(self.copies) + self.shapes[:, None]) * stride + patterns

        sums = functional.embedding_bag(by_window.T.contiguous(), self.rows().flatten(0, 2), mode="sum")
        features = (self.gain * sums + self.bias).relu()
        logits = self.policy(features) + TERM_GAIN * self._terms_of_moves(by_shape)
        return (logits, self.value(self.hidden(features).relu())) if self._has_value else logits

    def rows(self) -> Tensor:
        """[banks, windows, patterns, width]: the shape's rows times the window's scales, plus its own."""
        scales = (SCALE_GAIN * SHARED_GAIN / OWN_GAIN * self.scales).split(self.copies, 1)
        shared = [rows * scale for rows, scale in zip(self.shared_rows.unbind(1), scales, strict=True)]
        return torch.cat(shared, 1).add_(self.own_rows)

    def _patterns(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Each position's bank [batch], and the pattern in each window [windows, batch]."""
        windows, is_set = self.windows, (observations.flatten(1) > 0).T
        digits = is_set.new_zeros(sum(windows.cells) + 1, len(observations), dtype=torch.int32)
        for entry, site, cells, digit in windows.planes():
            digits[site : site + cells].masked_fill_(is_set[entry : entry + cells], digit)
        patterns = digits.index_select(0, self.sites[0])
        for place in range(1, len(self.sites)):
            patterns.add_(digits.index_select(0, self.sites[place]), alpha=windows.base**place)
        return digits[-1] if windows.side == NO_SITE else is_set[windows.side].int(), patterns

    def _terms_of_moves(self, by_shape: Tensor) -> Tensor:
        """[batch, actions], from the columns of `terms` [windows, batch]."""
        terms = self.terms.gather(1, by_shape.flatten().expand(len(self.terms), -1))
        terms = terms.view(-1, self.sites.numel(), by_shape.shape[1])  # by kind of move, site and position
        planes = terms.new_zeros(len(terms), self.area + 2, by_shape.shape[1])
        planes = planes.index_add(1, self.site_cells.flatten(), terms).flatten(0, 1)
        return planes.index_select(0, self.places.flatten()).view(*self.places.shape, -1).sum(1).T

    @torch.no_grad()
    def publish(self) -> None:
        """Gives the compiled searches the weights as they are now. They all read this one copy.

        The first layer is rounded to 16 bits. Sums of whole numbers do not depend on their order, so a search
        can update them from leaf to leaf. Each unit has the largest scale at which no position overflows.
        """
        rows = self.rows()
        reach = torch.maximum(rows.amax(2).sum(1), -rows.amin(2).sum(1)).amax(0)
        scale = (LARGEST_SUM - rows.shape[1]) / reach.clamp(min=1e-6)  # rounding adds less than 1 a window
        values = {
            "rows": rows.mul_(scale).round_(),
            "scale": self.gain / scale,
            "bias": self.bias,
            "hidden": self.hidden.weight.T,
            "hidden_bias": self.hidden.bias,
            "value": self.value.weight,
            "value_bias": self.value.bias,
            "policy": self.policy.weight,
            "policy_bias": self.policy.bias,
            "terms": TERM_GAIN * self.terms,
        }
        if self.weights is None:
            kinds = dict.fromkeys(values, np.float32) | {"rows": np.int16}
            room = {name: aligned_array(values[name].numel(), kind) for name, kind in kinds.items()}
            self.weights = Weights(version=np.zeros(1, np.int64), **room)
        for name, tensor in values.items():
            torch.from_numpy(getattr(self.weights, name)).view(tensor.shape).copy_(tensor)
        self.weights.version[0] += 1

    @cached_property
    def wiring(self) -> Wiring:
        """The windows and the moves' terms, as the compiled search reads them."""
        windows, sites, cells = self.windows, self.sites.cpu().numpy(), self.site_cells.cpu().numpy()
        (length, count), columns = sites.shape, self.terms.shape[1]
        powers = np.zeros((sum(windows.cells) + 1, count), np.int16)
        powers[sites, np.arange(count)] = windows.base ** np.arange(length)[:, None]
        holders = [np.argwhere(cells == cell).tolist() for cell in range(self.area)] + [[], []]
        terms = [
            [
                (window, (kind * length + place) * columns + windows.shapes[window] * windows.patterns)
                for kind, cell in (divmod(own, self.area + 2) for own in places)
                for place, window in holders[cell]
            ]
            for places in self.places.tolist()
        ]
        return Wiring(
            side=windows.side,
            patterns=windows.patterns,
            shapes=len(self.copies),
            planes=np.array(windows.planes()),
            powers=powers[:-1],
            first_terms=np.cumsum([0, *map(len, terms)]),
            terms=np.array([term for own in terms for term in own], TERM),
        )
