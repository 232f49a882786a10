"""UCB1 (Auer, Cesa-Bianchi and Fischer 2002), which makes the search UCT (Kocsis and Szepesvári 2006)."""

from typing import Any

import numpy as np

from framework.compiled import Record, inline, unsigned

from ..argmax import highest
from ..tree import Tree
from . import TreePolicy

# A logarithm takes as long as the rest of a selection.
WIDTHS = np.sqrt(2.0 * np.log(np.arange(1, 2**13))).astype(np.float32)


class Ucb1(TreePolicy):
    """The highest mean + c * sqrt(2 ln N / n). `tree.scores` has each 1 / sqrt(n)."""

    @inline
    def best(self: Any, tree: Tree, node: Record) -> int:
        bonus = tree.means.dtype.type(tree.scale.exploration) * width(node.visits)
        return highest(tree.means, tree.scores, bonus, node.first, node.tried)

    @inline
    def rescore(self: Any, tree: Tree, step: Record, index: int) -> None:
        tree.scores[index] = np.float32(1) / np.sqrt(np.float32(tree.nodes[index].visits))


@inline
def width(visits: int) -> Any:
    """sqrt(2 ln N)."""
    return (
        WIDTHS[unsigned(visits - 1)] if visits <= len(WIDTHS) else np.float32(np.sqrt(2.0 * np.log(visits)))
    )
