"""Turns overrides into a config with Hydra, leaving the caller's own Hydra state alone."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any, cast

from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.hydra_config import HydraConfig
from hydra.core.object_type import ObjectType
from hydra.core.plugins import Plugins
from hydra.core.utils import setup_globals
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.config_source import ConfigResult, ConfigSource
from hydra.plugins.search_path_plugin import SearchPathPlugin
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from ..base import construction, given, suiting
from ..base.errors import UsageError, notify, suggest
from ..registry import KINDS, registry
from .drawings import check_drawings
from .hydra_private import ConfigLoaderImpl, ConfigRepository, ConfigSearchPathImpl, SourcesRegistry
from .overrides import key_of, leaves, parsable
from .suited import env_of, suited_options

CONFIG_PATH = "pkg://framework.conf"
GROUPS = (*KINDS, "experiment")
SLOTS = (*GROUPS, "planner@opponent", "learner@opponent")  # those of conf/config.yaml
ACCEPT = "accept_changes"  # steers a resume, and is no part of its job
PLUGIN_SETTINGS = "plugin_settings"  # a config that conf/config.yaml takes in
PRESET = """A preset under conf/experiment starts like this:
  # @package _global_
  defaults:
    - override /planner: random"""


class ComponentSource(ConfigSource):
    """Makes every component an option of its group, so that one whose schema has defaults needs no YAML."""

    def __init__(self, provider: str, path: str) -> None:
        super().__init__(provider, path)

    @staticmethod
    def scheme() -> str:
        return "components"

    def available(self) -> bool:
        return True

    def is_group(self, config_path: str) -> bool:
        return config_path.rstrip("/") in ("", *registry().kinds)

    def is_config(self, config_path: str) -> bool:
        kind, name = str(Path(config_path).parent), Path(config_path).stem
        return name in registry().offers.get(kind, {}) or (kind, name) == (".", PLUGIN_SETTINGS)

    def load_config(self, config_path: str) -> ConfigResult:
        kind, name = Path(config_path).parent.name, Path(config_path).stem
        values = registry().settings
        if kind:
            inherited = construction.catalogue.defaults(registry().find(kind, name))
            values = {"name": name, **registry().schema_defaults(kind, name), **inherited}
        config = OmegaConf.create(values)
        return ConfigResult(self.provider, self.full_path(), config, header={"package": None})

    def list(self, config_path: str, results_filter: ObjectType | None) -> list[str]:
        names, kind = (
            (registry().offers.get(config_path, {}), ObjectType.CONFIG)
            if config_path
            else (registry().kinds, ObjectType.GROUP)
        )
        return sorted(names) if results_filter in (None, kind) else []


class SearchPath(SearchPathPlugin):
    """After the built-in configs come the plugins', then the working folder's conf/."""

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        for path in reversed(registry().config_paths):
            search_path.append("plugin", path)
        if Path("conf").is_dir():
            search_path.append("user", f"file://{Path('conf').resolve()}")
        SourcesRegistry.instance().register(ComponentSource)
        search_path.append("playout", f"{ComponentSource.scheme()}://")


class _Repository(ConfigRepository):
    def load_config(self, config_path: str) -> ConfigResult | None:
        """A preset's keys go to the top. Hydra would miss its header after a comment or a `---`."""
        found = super().load_config(config_path)
        check_drawings(found, config_path)
        if found and not config_path.startswith("hydra/"):
            for options in suited_options(self.get_sources(), config_path, suiting.env()):
                cast(DictConfig, found.config).merge_with(options)
            _spell_out_parts(found.config)
        if found and config_path.startswith("experiment/") and not found.header.get("package"):
            found.header["package"] = "_global_"
        return found


class _Loader(ConfigLoaderImpl):
    def load_configuration(self, *arguments: Any, **keywords: Any) -> DictConfig:
        """Only a composed config tells the environment, so defaults that suit it take a second pass."""
        with suiting.noting() as suitable:
            config = super().load_configuration(*arguments, **keywords)
        if suitable and suiting.env() is None:
            named = {key: _resolved(config, key) for key in ("env", "agent")}
            env = env_of(named, given.current().objects.get("env"))
            if self.has_suited(suitable, env):
                with suiting.to(env):
                    return super().load_configuration(*arguments, **keywords)
        return config

    def has_suited(self, config_paths: Iterable[str], env: dict[str, Any] | None) -> bool:
        """Whether any of these configs has other defaults for this `env`."""
        return any(suited_options(self.get_sources(), path, env) for path in config_paths)


def _resolved(config: DictConfig, key: str) -> Any:
    """As far as that is possible before the job has its folder. The job names what is wrong."""
    node = OmegaConf.select(config, key, throw_on_resolution_failure=False)
    if not isinstance(node, DictConfig):
        return node
    with suppress(OmegaConfBaseException):
        return OmegaConf.to_container(node, resolve=True)
    return OmegaConf.to_container(node)


def _spell_out_parts(config: Any) -> None:
    """Turns `playout: mast` into `playout: {name: mast}`, so that an override can add an option to it."""
    values: Any = OmegaConf.to_container(config)
    for (*path, kind), value in leaves(values).items() if isinstance(values, dict) else ():
        if kind in registry().part_kinds and isinstance(value, str) and value in registry().offers[kind]:
            OmegaConf.update(config, ".".join([*path, kind]), {"name": value}, merge=False)


class Composer:
    def __init__(self, config_dir: str | None = None) -> None:
        self.config_dir = config_dir and str(Path(config_dir).resolve())
        setup_globals()
        Plugins.instance()  # finds the launchers, the sweepers and the readers of each scheme
        search_path = ConfigSearchPathImpl()
        search_path.append("hydra", "pkg://hydra.conf")
        search_path.append("main", CONFIG_PATH)
        SearchPath().manipulate_search_path(search_path)
        if self.config_dir:
            search_path.append("command-line", f"file://{self.config_dir}")
        search_path.append("schema", "structured://")
        self.loader = _Loader(search_path)
        self.loader.repository = _Repository(search_path)

    def options(self, group: str) -> list[str]:
        return self.loader.get_group_options(group)

    def normalise(self, override: str) -> str:
        """The override as Hydra needs it. A + is optional: schemas find the typos that it would guard."""
        if not isinstance(override, str):
            raise UsageError(f'{override!r} is not text. Give overrides one by one: "env=maze", "seed=1".')
        match = re.fullmatch(r"\+{0,2}([^=~]+)=(.*)", override.strip(), re.DOTALL)
        if match is None and not override.startswith("~"):
            raise UsageError(f"{override!r} is not of the form key=value, as in env=maze or seed=1.")
        if match is None:
            return override
        key, value = match[1].strip(), match[2].strip()
        if re.match(r"hydra[./]", key):
            return f"{override.partition('=')[0]}={parsable(value)}"
        if key == "opponent":
            names = set(value.split(","))
            key = next(
                (f"{kind}@{key}" for kind in ("planner", "learner") if names <= {*self.options(kind)}), key
            )
        holder, _, last = key.rpartition(".")
        if holder and last in registry().part_kinds and set(value.split(",")) <= {*self.options(last)}:
            key = f"{last}@{key}"
        group = key.partition("@")[0]
        if key in registry().part_kinds:
            raise UsageError(f"Say whose {key} it is, as in planner.{key}={value}.")
        if group in registry().part_kinds:
            return f"+{key}={value}"
        if group in GROUPS and not value.startswith("{"):  # env={rows:4,k:4} sets several options at once
            if value and "(" not in value:  # Hydra expands functions such as glob(*) itself
                self._check_choices(group, value.split(","))
            return f"{key}={value}" if key in SLOTS else f"+{key}={value}"
        if "." not in group and self.options(group) and group not in GROUPS:  # such as a preset brings in
            return override.strip()
        if group != key:
            raise UsageError(f"Unknown group {group!r}. {suggest(group, GROUPS)}")
        return f"++{key}={parsable(value)}"

    def compose(self, overrides: Sequence[str], mode: RunMode = RunMode.RUN) -> DictConfig:
        """The config of overrides that have been normalised."""
        last = {key_of(own): number for number, own in enumerate(overrides)}
        kept = [  # Hydra lets a later choice of a slot win, but refuses a second choice of a part
            own
            for number, own in enumerate(overrides)
            if last[key_of(own)] == number or key_of(own).partition("@")[0] not in registry().part_kinds
        ]
        try:
            with config_mistakes():
                config = self.loader.load_configuration("config", kept, mode)
                if "experiment" in config:
                    raise UsageError("The experiment's keys landed under experiment, and not at the top.")
                return config
        except UsageError as error:
            if "experiment" not in str(error) and not str(error).startswith("Multiple values"):
                raise
            raise UsageError(f"{error}\n{PRESET}") from None

    def _check_choices(self, group: str, names: list[str]) -> None:
        choices = self.options(group)
        for name in names:
            if name not in choices:
                raise registry().unknown(group, name, choices)
            registry().check_yaml(group, name)
            own, built_in = (
                Path("conf", group, f"{name}.yaml"),
                files("framework.conf") / group / f"{name}.yaml",
            )
            if own.is_file() and built_in.is_file() and not own.samefile(str(built_in)):
                notify(f"{own} is not read, since {group}={name} is built in. Rename the file to use it.")


def plain(config: DictConfig) -> dict[str, Any]:
    """A job's config as plain, resolved containers, without what belongs to Hydra or to a sweep."""
    with config_mistakes(), as_hydra_config(config):
        # Hydra's ~learner drops the choice, but not the options that a preset gave it.
        signs = {key_of(override): override[0] for override in config.hydra.overrides.task}
        dropped = [kind for kind in KINDS if signs.get(kind) == "~"]
        kept = [
            str(key) for key in config if key not in ("hydra", ACCEPT, *registry().steering_keys(), *dropped)
        ]
        own = OmegaConf.masked_copy(config, kept)
        OmegaConf.copy_cache(config, own)  # so that ${now:...} is the moment in the folder's name
        return cast(dict[str, Any], OmegaConf.to_container(own, resolve=True, throw_on_missing=True))


@contextmanager
def as_hydra_config(config: DictConfig) -> Iterator[None]:
    """Makes `${hydra:...}` and `HydraConfig.get()` answer from this config, then puts the caller's back."""
    state = HydraConfig.instance()
    theirs = state.cfg
    try:
        state.set_config(config)
        OmegaConf.set_readonly(config.hydra, None)
        yield
    finally:
        state.cfg = theirs


@contextmanager
def config_mistakes() -> Iterator[None]:
    """Turns the errors of Hydra, OmegaConf and YAML into UsageErrors."""
    try:
        yield
    except MissingConfigException as error:
        advice = suggest(Path(error.missing_cfg_file or "").name, error.options) if error.options else ""
        raise UsageError(f"{str(error).splitlines()[0]}. {advice}".strip()) from None
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        raise UsageError(f"{error}\n{error.__cause__ or ''}".strip()) from None
