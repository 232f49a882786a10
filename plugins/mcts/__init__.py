"""Monte Carlo tree search: one compiled loop, and the parts that it is made of. See docs/parts.md."""

from importlib import import_module
from typing import Any

from framework import Factory, hookimpl

# The public names, by module. Every run imports this file, so they are imported on first use.
PUBLIC = {
    "backup": ("Backup",),
    "evaluation": ("Evaluation",),
    "guided": ("GuidedSearch",),
    "loop": ("ILLEGAL",),
    "needs": ("DUEL", "HEURISTIC"),
    "part": ("Part", "Room"),
    "planners": ("TreeSearch",),
    "playout": ("Playout",),
    "root": ("BY_SELECTION", "RootPolicy"),
    "selection": ("Selection", "TreePolicy"),
    "tree": ("NONE", "ROOT", "Tree", "children", "is_proven", "mean", "untried_child"),
    "walk": ("Walk", "earned"),
}
__all__ = [name for names in PUBLIC.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in PUBLIC.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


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
