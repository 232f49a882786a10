"""Playout's kernel: the contracts between plugins, and the pipeline that runs them."""

from pathlib import Path

from . import _startup  # noqa: F401
from .agents import Agent, Decision, Learner, Planner, Seat
from .component import Component, FullPath, Options
from .context import Run
from .environment import CHANCE, EVERYONE, NOBODY, Action, Environment, Position, State
from .errors import RulesError, UsageError, notify
from .evaluation import Evaluator, Metrics, Result
from .exhibits import Exhibit, Frame, Plot, Replay, Table, Text
from .hooks import Factory, hookimpl
from .job import make, make_seat
from .needs import Need
from .parts import Part, part_of
from .pipeline import run
from .seeds import derive_seed
from .statistics import Estimate
from .tracking import Tracker
from .workers import stop_if_asked

# In a checkout, conf/ and plugins/ lie beside this package; an install puts them inside it.
if not (Path(__file__).parent / "plugins").is_dir():
    __path__.append(str(Path(__file__).resolve().parent.parent))

__all__ = [
    "CHANCE",
    "EVERYONE",
    "NOBODY",
    "Action",
    "Agent",
    "Component",
    "Decision",
    "Environment",
    "Estimate",
    "Evaluator",
    "Exhibit",
    "Factory",
    "Frame",
    "FullPath",
    "Learner",
    "Metrics",
    "Need",
    "Options",
    "Part",
    "Planner",
    "Plot",
    "Position",
    "Replay",
    "Result",
    "RulesError",
    "Run",
    "Seat",
    "State",
    "Table",
    "Text",
    "Tracker",
    "UsageError",
    "derive_seed",
    "hookimpl",
    "make",
    "make_seat",
    "notify",
    "part_of",
    "run",
    "stop_if_asked",
]
