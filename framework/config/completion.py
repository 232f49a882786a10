"""Tab completion. Hydra finds the choices, but its own scripts know nothing of `python -m`."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from hydra.core.plugins import Plugins
from hydra.plugins.completion_plugin import CompletionPlugin

from ..base.errors import UsageError
from .composition import Composer, config_mistakes

BASH = {
    "install": r"""_playout_previous=${_playout_previous-$(complete -p python python3 2> /dev/null)}
_playout_completion() {
    local line=${COMP_LINE:0:$COMP_POINT} words
    read -r words <<< "$line"
    [[ $line == *" -m framework "* ]] || return
    COMPREPLY=($(COMP_LINE=$line "${words%% *}" -m framework -sc query=bash 2> /dev/null))
}
COMP_WORDBREAKS=${COMP_WORDBREAKS//[=@]}
complete -o nospace -o default -F _playout_completion python python3""",
    "uninstall": """complete -r python python3
eval "$_playout_previous"
unset -f _playout_completion
unset _playout_previous""",
}
FISH = {
    "install": """function _playout_completion
    set -lx COMP_LINE (commandline -cp)
    set -l words (commandline -cpo)
    $words[1] -m framework -sc query=fish 2> /dev/null
end
complete -c python -c python3 -n '__fish_seen_subcommand_from framework' -f -a '(_playout_completion)'""",
    "uninstall": "function _playout_completion\nend",
}
SCRIPTS = {"bash": BASH, "zsh": BASH, "fish": FISH}


def complete(composer: Composer, arguments: Sequence[str]) -> None:
    """Answer `-sc ACTION=SHELL`, with a script or with the choices for the environment's COMP_LINE."""
    action, _, shell = " ".join(arguments).partition("=")
    if shell not in SCRIPTS or action not in (*SCRIPTS[shell], "query"):
        raise UsageError(f"Give -sc install=SHELL or -sc uninstall=SHELL, for {', '.join(SCRIPTS)}.")
    if action != "query":
        print(SCRIPTS[shell][action])
        return
    line = re.sub(r"^.*?\s-m\s+framework\b", "", os.environ.get("COMP_LINE", ""))
    *earlier, word = re.split(r"\s+", line)
    overrides = ["--multirun"]  # so that a list of values is no mistake
    for override in earlier:
        with suppress(UsageError):
            overrides.append(composer.normalise(override))
    os.environ["COMP_LINE"] = " ".join(["playout", *(own for own in overrides if " " not in own), word])
    for plugin in Plugins.instance().discover(CompletionPlugin):
        if issubclass(plugin, CompletionPlugin) and plugin.provides() == shell:
            with config_mistakes():
                plugin(composer.loader).query("config")
