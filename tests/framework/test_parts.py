"""A kind of part that a plugin defines, from the command line and in presets."""

from typing import Annotated, Literal

import pytest

from framework import Options, Part, UsageError, hookimpl, part_of
from framework.config import Composer, build_job, plain
from framework.registry import registry
from framework.running.cli import main
from tests.toys import Say, SayOptions


class Schedule(Part):
    kind = "schedule"


class LinearOptions(Options):
    slope: float = 1


class Linear(Schedule):
    options: LinearOptions


class AnnealerOptions(SayOptions):
    schedule: Annotated[Schedule | None, part_of("schedule")] = None


class Annealer(Say):
    options: AnnealerOptions


class PlainOptions(SayOptions):
    schedule: Literal["linear", "other"] = "other"


class Plain(Say):
    options: PlainOptions


class Plugin:
    playout_kinds = hookimpl(lambda self: {"schedule": "playout_schedules"})
    playout_schedules = hookimpl(lambda self: {"linear": Linear, "flat": type("Flat", (Schedule,), {})})
    playout_planners = hookimpl(lambda self: {"annealer": Annealer, "plain": Plain})


@pytest.fixture
def config(toys, tmp_path, monkeypatch):
    registry().add(Plugin(), "annealing")
    (tmp_path / "conf/experiment").mkdir(parents=True)
    (tmp_path / "conf/experiment/mine.yaml").write_text("planner:\n  schedule: linear\n")
    monkeypatch.chdir(tmp_path)

    def config(line):
        composer, overrides = (
            Composer(),
            ["env=bids", "planner=annealer", "evaluator=episodes", *line.split()],
        )
        return build_job(plain(composer.compose(list(map(composer.normalise, overrides))))).config

    return config


@pytest.mark.parametrize(
    ("line", "part"),
    [
        ("planner.schedule=linear", {"name": "linear", "slope": 1}),
        ("planner.schedule.slope=2 planner.schedule=linear", {"name": "linear", "slope": 2}),
        ("planner.schedule=linear planner.schedule=flat", {"name": "flat"}),
        ("experiment=mine planner.schedule.slope=2", {"name": "linear", "slope": 2}),
        ("experiment=mine planner.schedule=flat", {"name": "flat"}),
        ("experiment=mine planner.schedule=null", None),
        ("planner=plain planner.schedule=linear", "linear"),
        ("planner=plain experiment=mine", "linear"),
    ],
)
def test_a_part_is_chosen_by_name_and_a_plain_option_of_that_name_stays_text(config, line, part):
    assert config(line)["planner"]["schedule"] == part


def test_an_opponent_has_parts_of_its_own(config):
    job = config("opponent=annealer opponent.schedule=flat")
    assert (job["planner"]["schedule"], job["opponent"]["schedule"]) == (None, {"name": "flat"})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("planner.schedule=linar", "Did you mean linear"),
        ("planner.schedule=linear planner.schedule.slop=2", "Did you mean slope"),
        ("planner.schedule=flat planner.schedule.slope=2", "has no options"),
        ("planner.schedule.slope=2", "Add planner.schedule=NAME, one of: flat, linear"),
        ("schedule=linear", "as in planner.schedule=linear"),
    ],
)
def test_a_mistake_names_its_mend(config, line, message):
    with pytest.raises(UsageError, match=message):
        config(line)


def test_the_kind_is_listed(config, capsys):
    assert main([]) == 0
    assert "schedule flat, linear" in " ".join(capsys.readouterr().out.split())
