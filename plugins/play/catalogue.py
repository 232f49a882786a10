"""All that the page can choose: what the command was given, and what is installed and harmless.

A request only picks names from these lists, and sets options that are numbers or switches. So it can name no
path, program or server.
"""

from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import Any

from framework import Agent, Component, Environment, Options, UsageError, make, suggest
from framework.registry import registry

from ..board_games import BoardGame

AS_GIVEN = "As given"
STRENGTHS: dict[str, dict[str, float | None]] = {
    "Beginner: 30 iterations": {"iterations": 30, "seconds": None},
    "Casual: 300 iterations": {"iterations": 300, "seconds": None},
    "Keen: 3,000 iterations": {"iterations": 3000, "seconds": None},
    "Strong: 1 second": {"iterations": None, "seconds": 1.0},
    "Strongest: 5 seconds": {"iterations": None, "seconds": 5.0},
}
USUAL_STRENGTH = "Strong: 1 second"
USUAL_GAME = "connect_four"
USUAL_AGENTS = ("grave", "random")  # the first of them that fits


class Catalogue:
    def __init__(self, env: Environment | None, agents: Mapping[str, Agent]) -> None:
        """`env` and `agents` are what the user gave, the agents by their labels."""
        self.given_env, self.given_agents = env, dict(agents)

    @cached_property
    def games(self) -> dict[str, bool]:
        """Their names, each with whether it is a board game."""
        classes = _harmless("env") | ({self.given_env.name: type(self.given_env)} if self.given_env else {})
        return {name: issubclass(own, BoardGame) for name, own in sorted(classes.items())}

    def game(self, name: str, settings: Mapping[str, Any]) -> Environment:
        """The game of this `name`, with some of its `settings_of` changed."""
        given = self.given_env
        if not (given and name == given.name):
            given = make("env", _listed(name, self.games, "game"))
        own = settings_of(given)
        for key, value in settings.items():
            if not isinstance(value, int | float):
                raise UsageError(f"env.{key} must be a number.")
            _listed(key, own, f"setting of {name}")
        if own | dict(settings) == own:
            return given
        return make("env", name, **dict(given.options) | dict(settings))

    def agents(self, env: Environment) -> list[str]:
        """The labels of those that fit `env`, the given ones first."""
        planners = [name for name, own in self._planners.items() if not own.unmet_needs(env)]
        given = [label for label, agent in self.given_agents.items() if _fits(agent, env)]
        return list(dict.fromkeys([*given, *(name for name in USUAL_AGENTS if name in planners), *planners]))

    def strengths(self, label: str) -> list[str]:
        """Those at which the agent of this `label` can play."""
        agent = self._agent(label)
        possible = [name for name, budget in STRENGTHS.items() if with_budget(agent, **budget)]
        return [AS_GIVEN, *possible] if label in self.given_agents or not possible else possible

    def usual_strength(self, label: str) -> str:
        strengths = self.strengths(label)
        return next((own for own in (AS_GIVEN, USUAL_STRENGTH) if own in strengths), strengths[-1])

    def agent(self, env: Environment, label: str, strength: str) -> Agent:
        agent = self._agent(label)
        if _listed(strength, self.strengths(label), "strength") != AS_GIVEN:
            agent = with_budget(agent, **STRENGTHS[strength]) or agent
        agent.check(env)
        return agent

    def _agent(self, label: str) -> Agent:
        _listed(label, [*self.given_agents, *self._planners], "agent")
        return self.given_agents.get(label) or make("planner", label)

    @cached_property
    def _planners(self) -> dict[str, Any]:
        return {name: own for name, own in _harmless("planner").items() if not own.interactive}


def _harmless(kind: str) -> dict[str, Any]:
    return {name: own for name, own in registry().classes(kind) if _is_harmless(own)}


def _is_harmless(component: type[Component]) -> bool:
    """Whether none of its options can run a program, import code or contact a server."""
    return component.schema().reaching_out is Options.reaching_out


def settings_of(env: Environment) -> dict[str, float]:
    """The options of `env` that the page may change. An object from Python cannot be made again."""
    is_offered = env.name in registry().offers["env"] and registry().find("env", env.name) is type(env)
    if not (is_offered and _is_harmless(type(env))):
        return {}
    return {key: value for key, value in env.options if isinstance(value, int | float)}


def with_budget(agent: Agent, **budget: float | None) -> Agent | None:
    """A copy of the `agent`, or of the search by which it plays, with these `iterations` and `seconds`.

    None if it takes no such budget.
    """
    search: Any = getattr(agent, "search", None)
    search = search if isinstance(search, Agent) else agent
    if isinstance(search, Component):
        own = dict(search.options)
        changes = {key: value for key, value in budget.items() if value is not None or key in own}
        with suppress(UsageError):
            changed = copy(search)
            changed.options = search.options.checked(own | changes)
            return changed  # type: ignore[return-value]
    return None


def _fits(agent: Agent, env: Environment) -> bool:
    with suppress(UsageError):
        agent.check(env)
        return True
    return False


def _listed(name: Any, choices: Any, what: str) -> str:
    if name not in list(choices):
        raise UsageError(f"{name!r} is no {what} here. {suggest(str(name), choices)}")
    return name
