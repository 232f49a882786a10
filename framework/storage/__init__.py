"""The files of a run's folder."""

from .agents import SavedAgent, save_agent
from .files import FORMAT, check_format, replacing, to_json, write_csv, write_text
from .folder import (
    AGENT,
    CHECKPOINTS,
    CONFIG,
    MANIFEST,
    METRICS,
    RESULT,
    SEATS,
    check_vacant,
    has_finished,
    holds_records,
    holds_work,
    make_folder,
    read_config,
    stopped_config,
    write_config,
)

__all__ = [
    "AGENT",
    "CHECKPOINTS",
    "CONFIG",
    "FORMAT",
    "MANIFEST",
    "METRICS",
    "RESULT",
    "SEATS",
    "SavedAgent",
    "check_format",
    "check_vacant",
    "has_finished",
    "holds_records",
    "holds_work",
    "make_folder",
    "read_config",
    "replacing",
    "save_agent",
    "stopped_config",
    "to_json",
    "write_config",
    "write_csv",
    "write_text",
]
