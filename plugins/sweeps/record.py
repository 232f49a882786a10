"""sweep.json, and the command line with which a stopped sweep carries on."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter

from framework import UsageError, storage
from framework.config import Composer, key_of
from framework.registry import registry
from framework.running import NotRepeated, is_under, refuse_changes

from .request import OBJECTIVES, SWEEP

LAUNCHER = ("hydra/launcher", "hydra.launcher")
FREE_IN_A_SWEEP = (*registry().free_keys(), *LAUNCHER, *OBJECTIVES, "hydra.sweeper.n_trials")
# Hydra's other settings can name code to import, a program, a cluster or a database.
HARMLESS = re.compile(
    r"hydra/launcher=(basic|joblib|submitit_local)|hydra/sweeper(/sampler)?=\w+"
    r"|hydra\.(mode|verbose|job\.(name|chdir)|(run|sweep)\.\w+)=.*"
    r"|hydra\.(launcher|sweeper|sweeper\.sampler)\.[a-z]\w*=([-+\d.e]+|true|false|null)",
    re.DOTALL,
)


@dataclass
class Record:
    overrides: list[str]
    config_dir: str | None
    jobs: dict[str, list[str]] = field(default_factory=dict)  # the overrides of each, by its folder's name
    inputs: dict[str, str | None] = field(default_factory=dict)  # a digest of each path that the jobs read
    repeat: list[str] = field(default_factory=list)  # the jobs' options that reach out

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            fields = json.loads((folder / SWEEP).read_bytes())
            storage.check_format(fields["format"], storage.FORMAT, folder / SWEEP)
            return TypeAdapter(cls).validate_python(fields)
        except (ValueError, KeyError, TypeError) as error:
            cause = " ".join(str(error).splitlines()[:3])
            raise UsageError(f"{folder / SWEEP} is damaged: {cause}") from None

    def write(self, folder: Path) -> None:
        storage.write_text(folder / SWEEP, storage.to_json(asdict(self), indent=2))

    def hydra_repeat(self) -> list[str]:
        """The arguments for Hydra itself that a resume must repeat."""
        stored = [*self.overrides, *(override for own in self.jobs.values() for override in own)]
        risky = [
            override
            for override in dict.fromkeys(stored)
            if "hydra" in key_of(override) and not HARMLESS.fullmatch(override.lstrip("+"))
        ]
        return risky + [f"--config-dir={self.config_dir}"] * (self.config_dir is not None)

    def resume_with(self, folder: Path, composer: Composer, typed: list[str]) -> None:
        """Take the overrides of a resume that cannot change the results, and check what it repeats."""
        changes = [override for override in typed if is_under(override, FREE_IN_A_SWEEP)]
        keys = set(map(key_of, changes))
        for choice, outdated in (({"hydra/launcher"}, LAUNCHER), ({*OBJECTIVES}, OBJECTIVES)):
            if keys & choice and not choice & {key_of(own) for own in changes if own in self.overrides}:
                self.overrides = [own for own in self.overrides if not is_under(own, outdated)]
        self.overrides = last_of_each([*self.overrides, *changes])
        self.repeat = [override for override in self.repeat if key_of(override) not in keys]
        self.config_dir = self.config_dir and (composer.config_dir or self.config_dir)
        said = {*typed, f"--config-dir={composer.config_dir}"}
        if not said.issuperset(self.hydra_repeat()):
            raise NotRepeated(folder, [*self.repeat, *self.hydra_repeat()])

    def refuse_changes(self, typed: list[str]) -> None:
        """Call it once the jobs have been built, when `repeat` is whole."""
        news = [override for override in typed if override not in [*self.overrides, *self.hydra_repeat()]]
        refuse_changes(news, FREE_IN_A_SWEEP, self.repeat)


def last_of_each(overrides: Iterable[str]) -> list[str]:
    """One override to a key, since Hydra would take seed=0,1 and ++seed=2,3 for two sweeps."""
    return list(
        {
            (key_of(override), "={" in override, override[0] == "~"): override for override in overrides
        }.values()
    )
