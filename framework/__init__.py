"""Playout's kernel: the contracts between plugins, and the pipeline that runs them."""

from pathlib import Path

from . import _startup  # noqa: F401
from .agents import Agent, Learner, Planner, Seat, ask
from .base.display import Svg
from .base.errors import RulesError, UsageError, notify, suggest
from .base.exhibits import Exhibit, Frame, Plot, Replay, Replays, Table, Text
from .base.exports import lazy_exports
from .base.ingredients import note_code
from .base.moves import Move
from .base.seeds import derive_seed
from .base.workers import in_threads, stop_if_asked, stop_when
from .component import Component, FullPath, Options
from .config.job import make, make_seat
from .decisions import Decision
from .environment import CHANCE, EVERYONE, NOBODY, Action, Environment, Position, State
from .evaluation import Evaluator, Metrics, Result, plays_one_way
from .hooks import Factory, hookimpl
from .needs import Need
from .parts import Part, part_of
from .running.context import Run
from .running.pipeline import run
from .statistics import Estimate
from .tracking import Tracker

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
    "Move",
    "Need",
    "Options",
    "Part",
    "Planner",
    "Plot",
    "Position",
    "Replay",
    "Replays",
    "Result",
    "RulesError",
    "Run",
    "Seat",
    "State",
    "Svg",
    "Table",
    "Text",
    "Tracker",
    "UsageError",
    "ask",
    "derive_seed",
    "hookimpl",
    "in_threads",
    "lazy_exports",
    "make",
    "make_seat",
    "note_code",
    "notify",
    "part_of",
    "plays_one_way",
    "run",
    "stop_if_asked",
    "stop_when",
    "suggest",
]
