"""The search that the network guides, in self-play and in play."""

from typing import Any, Protocol, cast, runtime_checkable

from framework import UsageError, make_seat
from framework.needs import OBSERVATIONS
from framework.registry import registry

from ..mcts import DUEL, GuidedSearch

NEEDS = (DUEL, OBSERVATIONS, *GuidedSearch.needs)


@runtime_checkable
class Guidable(Protocol):
    """A planner that follows a network and searches many games at once, as `GuidedSearch` does."""

    def guided_by(self, network: Any, is_frozen: bool = False) -> Any: ...

    def new_forest(self, env: Any, size: int) -> Any: ...


def make_search(config: dict[str, Any], key: str) -> GuidedSearch:
    """The planner of a `config`, which messages call `key`."""
    name, planners = config.get("name"), registry().offers["planner"]
    # Its class is asked before it is built, since the config may come from someone else's saved agent.
    if name not in [*planners] or not issubclass(registry().find("planner", str(name)), Guidable):
        fitting = [own for own, planner in registry().classes("planner") if issubclass(planner, Guidable)]
        raise UsageError(f"{key}.name={name}: a network cannot guide it. Choose {' or '.join(fitting)}.")
    if config.get("network"):
        raise UsageError(f"{key} searches with the network that is being trained. Drop {key}.network.")
    return cast(GuidedSearch, make_seat(config, key))


def with_usual_options(config: dict[str, Any], usual: dict[str, Any] | None, key: str) -> dict[str, Any]:
    """The `config` of a search, with the `usual` values of its options that are missing or null."""
    unset = {name for name in make_search(config, f"learner.{key}").config() if config.get(name) is None}
    if config.get("seconds"):  # that is a budget too
        unset.discard("iterations")
    return config | {name: value for name, value in (usual or {}).items() if name in unset}
