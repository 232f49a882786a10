"""Monte Carlo tree search: one compiled loop, and the parts that it is made of. See docs/parts.md."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .backup import Backup
    from .episodes import Episode, EpisodePlayer
    from .evaluation import Evaluation
    from .evaluation.network import Network, PolicyValueEvaluation
    from .guided import GuidedSearch
    from .loop import ILLEGAL
    from .needs import DUEL, HEURISTIC
    from .part import Part, Room
    from .planners import TreeSearch, Uct
    from .playout import Playout
    from .root import BY_SELECTION, RootPolicy
    from .selection import Selection, TreePolicy
    from .tree import NONE, ROOT, Tree, children, is_proven, mean, untried_child
    from .walk import Walk, earned
else:
    __getattr__ = lazy_exports(__name__)

__all__ = [
    "BY_SELECTION",
    "DUEL",
    "HEURISTIC",
    "ILLEGAL",
    "NONE",
    "ROOT",
    "Backup",
    "Episode",
    "EpisodePlayer",
    "Evaluation",
    "GuidedSearch",
    "Network",
    "Part",
    "Playout",
    "PolicyValueEvaluation",
    "Room",
    "RootPolicy",
    "Selection",
    "Tree",
    "TreePolicy",
    "TreeSearch",
    "Uct",
    "Walk",
    "children",
    "earned",
    "is_proven",
    "mean",
    "untried_child",
]


def _here(**places: str) -> dict[str, Factory]:
    return {name: f"{__name__}.{place}" for name, place in places.items()}


@hookimpl
def playout_kinds() -> dict[str, str]:
    return {
        "selection": "playout_selection_rules",
        "playout": "playout_playout_policies",
        "backup": "playout_backups",
        "root": "playout_root_policies",
        "evaluation": "playout_leaf_evaluations",
    }


@hookimpl
def playout_planners() -> dict[str, Factory]:
    return _here(
        uct="planners:Uct",
        sh="planners:SequentialHalving",
        anytime_sh="planners:AnytimeHalving",
        continuous_sh="planners:ContinuousHalving",
        grave="planners:Grave",
        puct="guided:Puct",
        gumbel="guided:Gumbel",
    )


@hookimpl
def playout_selection_rules() -> dict[str, Factory]:
    return _here(
        ucb1="selection.ucb1:Ucb1",
        ucb1_tuned="selection.ucb1_tuned:Ucb1Tuned",
        grave="selection.grave:GraveRule",
        puct="selection.puct:PuctRule",
    )


@hookimpl
def playout_playout_policies() -> dict[str, Factory]:
    return _here(
        random="playout:Random",
        decisive="playout.decisive:Decisive",
        mast="playout.mast:Mast",
        cutoff="playout.cutoff:Cutoff",
    )


@hookimpl
def playout_backups() -> dict[str, Factory]:
    return _here(mean="backup:Mean", implicit_minimax="backup.implicit_minimax:ImplicitMinimax")
