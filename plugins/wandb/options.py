"""What a job may set of W&B. conf/config.yaml takes the defaults from W&B's environment variables."""

import os
import re
from typing import Literal, Self

from pydantic import ValidationInfo, field_validator, model_validator

from framework import Options

Mode = Literal["offline", "online", "disabled"]

# W&B's other names for the same modes are those after the third.
MODES: dict[str, Mode] = {
    "offline": "offline",
    "online": "online",
    "disabled": "disabled",
    "dryrun": "offline",
    "run": "online",
    "shared": "online",
}
VARIABLES = {
    "mode": "WANDB_MODE",
    "project": "WANDB_PROJECT",
    "entity": "WANDB_ENTITY",
    "group": "WANDB_RUN_GROUP",
    "run_name": "WANDB_NAME",
    "tags": "WANDB_TAGS",
}
RUN_ID = "WANDB_RUN_ID"
DEFAULT_PROJECT = "playout"
# W&B's own limits. To ask it would cost every job the half second of its import.
PROJECT_NAME = re.compile(r"[^/\\#?%:]{1,128}")
RUN_ID_NAME = re.compile(r"[^/\\#?:;,']+")
LONGEST_TAG = 64


class WandbOptions(Options):
    mode: Mode | None  # None leaves it to the environment of each start, so that no folder stores consent
    project: str
    entity: str | None
    group: str | None
    run_name: str | None = None
    tags: list[str]

    @property
    def chosen_mode(self) -> Mode:
        """A key or a server's address in the environment is no request to go online. Only a mode is."""
        return self.mode or MODES[_mode_in_environment()]

    def reaching_out(self) -> tuple[str, ...]:
        return ("mode",) if self.mode == "online" else ()

    @field_validator("project")
    @classmethod
    def _names_a_project(cls, project: str, info: ValidationInfo) -> str:
        if project and not PROJECT_NAME.fullmatch(project):
            raise ValueError(
                "A project's name has at most 128 characters, and none of / \\ # ? % :. "
                f"A team's name goes in wandb.entity{_source(info)}"
            )
        return project or DEFAULT_PROJECT

    @field_validator("tags", mode="before")
    @classmethod
    def _split_at_commas(cls, tags: object) -> object:
        return [*filter(None, map(str.strip, tags.split(",")))] if isinstance(tags, str) else tags

    @field_validator("tags")
    @classmethod
    def _are_short(cls, tags: list[str], info: ValidationInfo) -> list[str]:
        if not all(0 < len(tag) <= LONGEST_TAG for tag in tags):
            raise ValueError(f"A tag has from 1 to {LONGEST_TAG} characters{_source(info)}")
        return tags

    @model_validator(mode="after")
    def _environment_is_sound(self) -> Self:
        if self.mode is None and (mode := _mode_in_environment()) not in MODES:
            raise ValueError(f"WANDB_MODE={mode} is no mode. Set it to offline, online or disabled")
        if self.chosen_mode != "disabled" and (given := given_id()) and not RUN_ID_NAME.fullmatch(given):
            raise ValueError(f"{RUN_ID}={given} holds one of / \\ # ? : ; , ' and W&B takes none of them")
        return self


def given_id() -> str:
    return os.environ.get(RUN_ID, "").strip()


def _mode_in_environment() -> str:
    return os.environ.get(VARIABLES["mode"], "").strip().lower() or "offline"


def _source(info: ValidationInfo) -> str:
    variable = VARIABLES[info.field_name or ""]
    return f". Unless you set it, it comes from {variable}" if variable in os.environ else ""
