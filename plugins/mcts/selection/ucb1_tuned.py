"""UCB1-Tuned (Auer, Cesa-Bianchi and Fischer 2002): a move whose returns vary little is explored less."""

import math
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from framework import Options
from framework.compiled import Record, inline

from .. import Selection, Tree, mean


class Ucb1TunedOptions(Options):
    lag: float = Field(Selection.lag, ge=0, le=1)  # 0 scores every move at every visit


class Ucb1Tuned(Selection):
    """The paper's rule is for returns from 0 to 1. Here they span two units, which makes its 1/4 a 1."""

    options: Ucb1TunedOptions
    fields: ClassVar = {"squares": np.float64}  # the sum of the returns' squared distances from their mean

    @inline
    def update(self: Any, node: Record, value: float) -> None:
        if node.visits:
            node.squares += (value - mean(node)) ** 2 * node.visits / (node.visits + 1)

    @inline
    def score(self: Any, tree: Tree, parent: Record, child: Record) -> float:
        share, unit = 1 / child.visits, tree.scale.unit
        doubt = math.log(parent.visits) * share
        variance = min(child.squares * share + 4 * unit**2 * math.sqrt(2 * doubt), unit**2)
        return child.total * share + tree.scale.constant * math.sqrt(doubt * variance)
