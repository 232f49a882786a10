"""Composes a job's config with Hydra, checks it, and builds what it names."""

from .composition import ACCEPT, GROUPS, Composer, as_hydra_config, config_mistakes, plain
from .defaults import with_defaults
from .hydra_private import Callbacks
from .job import Job, build_job
from .overrides import Leaves, key_of, leaves, parsable, quoted

__all__ = [
    "ACCEPT",
    "GROUPS",
    "Callbacks",
    "Composer",
    "Job",
    "Leaves",
    "as_hydra_config",
    "build_job",
    "config_mistakes",
    "key_of",
    "leaves",
    "parsable",
    "plain",
    "quoted",
    "with_defaults",
]
