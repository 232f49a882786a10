"""The command line."""

import errno
import os
import sys
import textwrap
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import hydra
from hydra._internal.utils import get_args_parser
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Transformer
from hydra.core.plugins import Plugins
from hydra.types import RunMode
from omegaconf import DictConfig

from .composition import CONFIG_PATH, GROUPS, Composer, SearchPath, config_mistakes, plain
from .errors import UsageError, notify
from .job import build_job
from .pipeline import execute, run
from .registry import registry
from .storage import claim

HYDRA_VERSION = "1.3"
EXAMPLES = """\
Examples:
  python -m framework +env=maze +learner=dqn_ensemble
  python -m framework +env=maze +planner=frontier env.size=32 evaluator.episodes=200
  python -m framework -m +env=maze +planner=random,frontier seed=0,1,2
  python -m framework agent=outputs/RUN
  python -m framework resume=outputs/RUN
  python -m framework +env=maze +learner=dqn_ensemble --help"""


def main(arguments: Sequence[str]) -> int:
    try:
        commands = ChainMap(*registry().manager.hook.playout_commands())
        if not arguments:
            print(_overview(sorted(commands)))
        elif arguments[0] in commands:
            commands[arguments[0]](arguments[1:])
        else:
            _launch(arguments)
    except UsageError as error:
        notify(f"Error: {error}")
        return 2
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        notify("Error: The disk is full. What was saved before is whole: make room, then use resume=.")
        return 1
    except (KeyboardInterrupt, EOFError):  # the second is a person who quits a game
        return 130
    return 0


def _overview(commands: list[str]) -> str:
    composer = Composer()
    installed = {group: composer.options(group) for group in GROUPS} | {"commands": commands}
    lines = [
        textwrap.fill(", ".join(names), 100, initial_indent=f"  {group:<12}", subsequent_indent=" " * 14)
        for group, names in installed.items()
        if names
    ]
    return "\n".join(["Playout. Installed:", *lines, *registry().failures(), "", EXAMPLES])


def _launch(arguments: Sequence[str]) -> None:
    given = get_args_parser().parse_intermixed_args(arguments)
    hydra.version.setbase(HYDRA_VERSION)
    composer = Composer(given.config_dir)
    overrides = [composer.normalise(override) for override in given.overrides]
    if not (given.help or given.hydra_help or given.cfg or given.info or given.shell_completion):
        if any(override.startswith("++resume=") for override in overrides):
            print(run(*given.overrides))  # in the folder that it has
            return
        # Hydra makes a job's folder before it calls us, and starts a sweep before its last job is checked.
        for job in _sample_jobs(composer, overrides, given.multirun):
            build_job(plain(composer.compose(job)))

    Plugins.instance().register(SearchPath)
    os.environ["HYDRA_FULL_ERROR"] = "1"  # errors come back to `main`, which tells mistakes from faults
    flags = [argument for argument in arguments if argument not in given.overrides]
    sys.argv = [sys.argv[0], *overrides, *flags]
    with config_mistakes():
        hydra.main(CONFIG_PATH, "config", HYDRA_VERSION)(_task)()


def _sample_jobs(composer: Composer, overrides: list[str], multirun: bool) -> Iterator[list[str]]:
    """The one job of a run, or a few jobs of a sweep that between them hold every swept value."""
    parser = OverridesParser.create(composer.loader)
    if multirun or any(override.startswith(("experiment=", "hydra.mode=")) for override in overrides):
        settings = composer.compose(overrides, RunMode.MULTIRUN).hydra
        multirun = multirun or settings.mode == RunMode.MULTIRUN
        if multirun:
            overrides = [
                f"{key}={values}" for key, values in (settings.sweeper.params or {}).items()
            ] + overrides
    if not multirun:
        yield overrides
        return
    choices = {}
    with config_mistakes():
        for override in parser.parse_overrides(overrides):
            key = override.get_key_element()
            if override.is_discrete_sweep():
                choices[key] = [f"{key}={value}" for value in override.sweep_iterator(Transformer.str)]
            elif not override.is_sweep_override():
                choices[key] = [str(override.input_line)]
    for index in range(max(map(len, choices.values()), default=1)):
        yield [values[index % len(values)] for values in choices.values()]


def _task(config: DictConfig) -> None:
    settings = HydraConfig.get()
    job = build_job(plain(config))
    if settings.mode == RunMode.MULTIRUN and job.wandb.group is None:
        job = replace(job, wandb=job.wandb.model_copy(update={"group": Path(settings.sweep.dir).name}))
    print(execute(job, claim(Path(settings.runtime.output_dir))), flush=True)
