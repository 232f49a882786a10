"""The command line."""

import os
import sys
import textwrap
from collections.abc import Sequence

import hydra
from hydra.core.plugins import Plugins

from ..base.calling import DISK_FULL, first_result
from ..base.errors import UsageError, notify
from ..config.composition import CONFIG_PATH, GROUPS, Composer, SearchPath, config_mistakes
from ..config.hydra_private import get_args_parser
from ..registry import registry
from .pipeline import run_one

HYDRA_VERSION = "1.3"
EXAMPLES = """\
Examples:
  python -m framework +env=maze +learner=dqn_ensemble
  python -m framework +env=maze +planner=frontier env.size=32 evaluator.episodes=200
  python -m framework -m +env=maze +planner=random,frontier seed=0,1,2
  python -m framework agent=outputs/RUN
  python -m framework resume=outputs/RUN
  python -m framework report outputs/SWEEP
  python -m framework +env=maze +learner=dqn_ensemble --help"""


def main(arguments: Sequence[str]) -> int:
    try:
        commands = registry().offers["command"]
        if not arguments:
            print(_overview(sorted(commands)))
        elif arguments[0] in commands:
            registry().find("command", arguments[0])(arguments[1:])
        else:
            return _launch(arguments)
    except UsageError as error:
        notify(f"Error: {error}")
        return 2
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        advice = " What was saved before is whole. Make room, then use resume=." * (error.errno in DISK_FULL)
        notify(f"Error: {error.strerror or error}{where}.{advice}")
        return 1
    except (KeyboardInterrupt, EOFError):  # the second is a person who quits a game
        return 130
    return 0


def _overview(commands: list[str]) -> str:
    composer = Composer()
    installed = {group: composer.options(group) for group in (*GROUPS, *registry().part_kinds)} | {
        "commands": commands
    }
    lines = [
        textwrap.fill(", ".join(names), 100, initial_indent=f"  {group:<12}", subsequent_indent=" " * 14)
        for group, names in installed.items()
        if names
    ]
    return "\n".join(["Playout. Installed:", *lines, *registry().failures(), "", EXAMPLES])


def _launch(arguments: Sequence[str]) -> int:
    given = get_args_parser().parse_intermixed_args(arguments)
    if given.config_name or given.config_path or given.experimental_rerun:
        raise UsageError("The main config is fixed. Use a preset (experiment=NAME), --config-dir or resume=.")
    hydra.version.setbase(HYDRA_VERSION)
    composer = Composer(given.config_dir)
    if given.shell_completion:
        from ..config.completion import complete

        complete(composer, given.overrides)
        return 0
    overrides = [composer.normalise(override) for override in given.overrides]
    if given.help or given.hydra_help or given.cfg or given.info:
        _let_hydra_answer([*overrides, *(flag for flag in arguments if flag not in given.overrides)])
        return 0

    asked = {"composer": composer, "overrides": overrides, "multirun": given.multirun}
    if (finished := first_result(registry().manager, "playout_sweep", **asked)) is not None:
        return 0 if finished else 1
    print(run_one(composer, overrides))
    return 0


def _let_hydra_answer(arguments: list[str]) -> None:
    """For the flags that only show something, such as --help and --cfg."""
    Plugins.instance().register(SearchPath)
    os.environ["HYDRA_FULL_ERROR"] = "1"  # errors come back to `main`, which tells mistakes from faults
    sys.argv = [sys.argv[0], *arguments]
    with config_mistakes():
        hydra.main(CONFIG_PATH, "config", HYDRA_VERSION)(lambda config: None)()
