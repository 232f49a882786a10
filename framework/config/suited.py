"""Defaults that suit an environment.

The file suited/learner/dqn/ANY.yaml is merged over learner/dqn.yaml wherever that is read, if the
environment's options are as its key `when` says.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import reduce
from typing import Any

from hydra.core.object_type import ObjectType
from hydra.plugins.config_source import ConfigSource
from omegaconf import OmegaConf

from ..base import construction, suiting
from ..base.errors import UsageError, suggest
from ..component import Component
from ..registry import registry
from ..storage import SavedAgent
from .overrides import leaves

FOLDER, WHEN = "suited", "when"

Node = dict[str, Any]


def env_of(config: Mapping[str, Any], own: Component | None = None) -> Node | None:
    """The options of a job's environment. It may come with a saved agent, or be the user's `own` object."""
    env = config.get("env") or {}
    if not isinstance(env, dict):
        return {"name": env}
    if own is not None:  # it takes the place of any that a preset names
        return own.config() | ({} if "name" in env else env)
    if "name" not in env and isinstance(config.get("agent"), str):
        with suppress(UsageError):  # the job will say so
            return SavedAgent.open(config["agent"]).env | env
    return env if "name" in env else None


def suited_options(sources: Iterable[ConfigSource], config_path: str, env: Node | None) -> list[Node]:
    """What is to be merged over a config for this `env`. Files with more conditions come later."""
    path, fitting = config_path.removesuffix(".yaml"), []
    if path.partition("/")[0] not in registry().kinds:
        return []
    group = f"{FOLDER}/{path}"
    for source in (own for own in sources if own.is_group(group)):
        suiting.note([path])
        for name in source.list(group, ObjectType.CONFIG) if env else ():
            file = f"{group}/{name}.yaml"
            options: Any = OmegaConf.to_container(source.load_config(file).config)
            when = options.pop(WHEN, None) if isinstance(options, dict) else None
            if not (isinstance(when, dict) and "name" in when):
                raise UsageError(
                    f"{file} must say which environment it is for, "
                    f"as in `{WHEN}: {{name: gymnasium, id: CartPole-*}}`."
                )
            if env and _fits(env, when, file):
                fitting.append((len(leaves(when)), options))
    return [options for _, options in sorted(fitting, key=lambda pair: pair[0])]


def _fits(env: Node, when: Node, file: str) -> bool:
    """A subclass of an environment counts as that environment."""
    try:
        factory = registry().find("env", env["name"])
    except UsageError:  # the job will say so
        return False
    names = [env["name"], *(name for base in factory.__mro__[1:] for name in registry().names_of(base))]
    if not any(_matches(name, when["name"]) for name in names):
        return False
    fields = construction.schema_of(factory).model_fields
    for key in when.keys() - {"name", *fields}:
        raise UsageError(f"{file} has the condition {key}, which is no option. {suggest(key, fields)}")
    if when.keys() - env.keys():  # it was named without its YAML
        env = construction.catalogue.defaults(factory) | env
    return all(
        _matches(reduce(_inner, keys, env), patterns)
        for keys, patterns in leaves(when).items()
        if keys != ("name",)
    )


def _inner(node: Any, key: str) -> Any:
    return node.get(key) if isinstance(node, dict) else None


def _matches(value: object, patterns: object) -> bool:
    return any(
        fnmatchcase(str(value), own) if isinstance(own, str) else value == own
        for own in (patterns if isinstance(patterns, list) else [patterns])
    )
