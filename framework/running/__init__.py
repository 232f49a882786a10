"""Runs a job: the pipeline, checkpoints, resuming and provenance. Sweeps stand on these names."""

from . import provenance
from .checkpoints import NUMPY, Checkpoints, Codec, load_checked, on_stop_signal
from .journal import Journal
from .pipeline import FAILURE, execute, job_in, record_failure, run_one, sole_user
from .resuming import Consent, NotRepeated, as_overrides, is_under, refuse_changes, resume_command, resumed

__all__ = [
    "FAILURE",
    "NUMPY",
    "Checkpoints",
    "Codec",
    "Consent",
    "Journal",
    "NotRepeated",
    "as_overrides",
    "execute",
    "is_under",
    "job_in",
    "load_checked",
    "on_stop_signal",
    "provenance",
    "record_failure",
    "refuse_changes",
    "resume_command",
    "resumed",
    "run_one",
    "sole_user",
]
